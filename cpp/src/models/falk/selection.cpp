// select_falk: local model selection (FaLK-SVMl).
#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "data/metrics.hpp"
#include "data/row_lists.hpp"
#include "models/falk/builder.hpp"
#include "models/falk/local_validation.hpp"
#include "runtime/checks.hpp"
#include "runtime/random.hpp"

namespace swarmsvm {
namespace {

/// Neighbourhoods are drawn from this many times as many.
constexpr std::size_t kDraws = 10;
/// A share of rows outside the largest class that is enough to tell candidates apart.
constexpr double kMixedEnough = 0.05;

/// The first random centres whose inner rows are mixed enough, and then the most mixed of the rest.
std::vector<Index> draw_centers(const falk::Sites& sites, const Neighbors& index, std::size_t inner,
                                std::size_t wanted, std::uint64_t seed, Run& run) {
  std::vector<Index> drawn = all_indices(sites.size());
  Random(seed).shuffle(drawn);
  drawn.resize(std::min(drawn.size(), kDraws * wanted));
  const std::size_t count = std::min(inner, sites.size());
  const std::vector<Index> found = index.find(sites.view(), drawn, count, run);
  std::map<Index, double> mixture;
  for (std::size_t d = 0; d < drawn.size(); ++d) {
    std::vector<double> sizes(sites.class_count);
    double total = 0;
    for (const Index point : sites.leading(std::span(found).subspan(d * count, count), inner)) {
      for (const auto& [label, rows, cost] : sites.at(point)) {
        sizes[label] += rows;
        total += rows;
      }
    }
    mixture[drawn[d]] = std::min(1 - std::ranges::max(sizes) / total, kMixedEnough);
  }
  std::ranges::stable_sort(drawn, std::greater{}, [&](Index point) { return mixture[point]; });
  drawn.resize(std::min(drawn.size(), wanted));
  return drawn;
}

/// The members, in groups whose kernels are the same in any neighbourhood.
std::vector<std::vector<std::size_t>> group_by_kernel(std::span<const FalkOptions> candidates,
                                                      std::span<const std::size_t> members) {
  std::map<std::pair<bool, double>, std::vector<std::size_t>> by_gamma;
  for (const std::size_t m : members) {
    const FalkOptions& own = candidates[m];
    by_gamma[{own.has_local_gamma, own.has_local_gamma ? own.gamma_quantile : own.svm.kernel.gamma}]
        .push_back(m);
  }
  std::vector<std::vector<std::size_t>> groups;
  groups.reserve(by_gamma.size());
  for (auto& [gamma, group] : by_gamma) groups.push_back(std::move(group));
  return groups;
}

}  // namespace

SelectedFalk select_falk(const DataView& x, std::span<const Index> labels,
                         const FalkSelection& selection, std::span<const double> weights,
                         const Execution& execution) {
  require(!selection.candidates.empty(), "There must be a candidate: no list may be empty.");
  require_between("n_neighborhoods", static_cast<double>(selection.neighborhoods.value_or(1)), 1,
                  1e4);
  Run run(execution);
  FalkBuilder builder(x, labels, weights, selection.candidates, run);
  const falk::Sites& sites = builder.sites;
  const std::size_t classes = builder.classes.labels.back() + std::size_t{1};
  check_class_metric(selection.metric, classes, selection.positive_class);
  std::vector<FalkOptions> candidates;
  std::map<std::size_t, std::vector<std::size_t>> by_size;
  for (const FalkOptions& given : selection.candidates) {
    by_size[std::min(given.neighbors, sites.rows)].push_back(candidates.size());
    const Kernel& kernel = candidates.emplace_back(falk::resolve_gamma(given, x)).svm.kernel;
    require(kernel == candidates[0].svm.kernel ||
                (kernel.type == KernelType::rbf && kernel.type == candidates[0].svm.kernel.type),
            "Candidates share their neighbourhoods, so only the RBF kernel's gamma may vary.");
    require(given.svm.class_weights == candidates[0].svm.class_weights &&
                given.svm.balance_classes == candidates[0].svm.balance_classes,
            "Candidates share their rows' weights, so the class weights must not vary.");
  }

  const Neighbors& index = builder.index(candidates[0].svm.kernel, run);
  // Every candidate is scored on the same rows, so that little of a difference is chance.
  const std::size_t inner = (by_size.begin()->first + 1) / 2;
  const std::size_t wanted =
      selection.neighborhoods.value_or(std::clamp<std::size_t>(sites.size() / 10'000, 20, 100));
  const std::vector<Index> centers = draw_centers(sites, index, inner, wanted, selection.seed, run);
  const std::size_t longest = std::min(by_size.rbegin()->first, sites.size());
  const std::vector<Index> lists = index.find(sites.view(), centers, longest, run);

  std::vector<double> scores(candidates.size(), std::numeric_limits<double>::quiet_NaN());
  std::size_t best = by_size.begin()->second[0];
  std::vector<falk::LocalValidator> validators(run.threads());
  for (const auto& [neighbors, members] : by_size) {
    const auto groups = group_by_kernel(candidates, members);
    // By candidate, then neighbourhood.
    std::vector<std::vector<ScoredRow>> parts(candidates.size() * centers.size());
    run.parallel_for(groups.size() * centers.size(), [&, size = neighbors](std::size_t item,
                                                                           std::size_t worker) {
      const std::size_t center = item % centers.size();
      const std::vector<std::size_t>& group = groups[item / centers.size()];
      const auto list = std::span(lists).subspan(center * longest, longest);
      std::vector<FalkOptions> tried(group.size());
      std::ranges::transform(group, tried.begin(), [&](std::size_t m) { return candidates[m]; });
      auto found =
          validators[worker].predict(builder, sites.leading(list, size), inner, tried, run);
      for (std::size_t k = 0; k < group.size(); ++k)
        parts[group[k] * centers.size() + center] = std::move(found[k]);
    });
    double highest = -std::numeric_limits<double>::infinity();
    for (const std::size_t m : members) {
      std::vector<ScoredRow> rows;
      for (const auto& part : std::span(parts).subspan(m * centers.size(), centers.size())) {
        rows.insert(rows.end(), part.begin(), part.end());
      }
      const double score = scores[m] =
          rows.empty() ? 0 : score_rows(selection.metric, rows, classes, selection.positive_class);
      highest = std::max(highest, score);
      if (score > scores[best]) best = m;
    }
    if (highest < scores[best]) break;
  }
  return {std::move(builder).build(candidates[best], run), best, std::move(scores)};
}

}  // namespace swarmsvm
