#include "models/falk/local_answers.hpp"

#include <algorithm>
#include <array>
#include <numbers>
#include <utility>

#include "compute/dispatch.hpp"
#include "data/row_lists.hpp"
#include "models/probability.hpp"

namespace swarmsvm::falk {
namespace {

constexpr std::size_t kMaxErrand = 128;
constexpr std::size_t kGroup = PackedColumns<double>::kMaxRows;

}  // namespace

Errands::Errands(std::span<const Index> model_of_row) : rows_(all_indices(model_of_row.size())) {
  std::ranges::stable_sort(rows_, {}, [&](Index row) { return model_of_row[row]; });
  for (std::size_t first = 0, end = 0; first < rows_.size(); first = end) {
    const Index model = model_of_row[rows_[first]];
    while (end < std::min(rows_.size(), first + kMaxErrand) && model_of_row[rows_[end]] == model)
      ++end;
    list_.push_back({model, std::span(rows_).subspan(first, end - first)});
  }
}

/// In float64: one space serves every gamma, and a large one magnifies its rounding.
void LocalAnswers::sum_machines(KernelType kernel, const KernelSpace& space, std::size_t count,
                                Run& run) {
  const auto& routines = compute::routines<double>();
  const Points<double>& points = space.points<double>();
  const double unit = 1 / (space.layout().factor * space.layout().factor);
  const double factor =
      kernel == KernelType::rbf ? model_->gamma * unit * std::numbers::log2e : -unit / 2;
  std::array<double*, kGroup> out{};
  double* const storage = kernel_values_.reserve(kGroup * stride_);
  for (std::size_t r = 0; r < kGroup; ++r) out[r] = storage + r * stride_;
  const auto& [weights, starts, indices] = model_->coefficients;
  std::vector<std::size_t> next(starts.begin(), starts.end() - 1);
  for (std::size_t first = 0; first < model_->support.size(); first += kGroup) {
    if (first % 4096 == 0) run.poll();
    const auto group =
        std::span(model_->support).subspan(first, std::min(kGroup, model_->support.size() - first));
    packed_.fill(points, group, 0, count, out.data());
    for (std::size_t r = 0;
         r < group.size() && space.formula().formula == compute::Formula::squared_distance; ++r) {
      for (std::size_t q = 0; q < count; ++q) out[r][q] *= factor;
    }
    if (kernel == KernelType::rbf) {
      routines.tile({compute::Formula::gaussian, 0, 0}, nullptr, group.size(), {nullptr, 0, count},
                    true, out.data());
    }
    for (std::size_t m = 0; m < next.size(); ++m) {
      std::array<const double*, kGroup> terms;  // NOLINT(*-member-init): written first
      std::size_t size = 0;
      for (;
           std::cmp_less(next[m] + size, starts[m + 1]) && indices[next[m] + size] < first + kGroup;
           ++size) {
        terms[size] = out[indices[next[m] + size] - first];
      }
      routines.add_rows(terms.data(), weights.data() + next[m], size, count, &values_[m * stride_]);
      next[m] += size;
    }
  }
}

void LocalAnswers::ask(const LocalSvm& model, KernelType kernel, const KernelSpace& space,
                       const DataView& x, std::span<const Index> rows, Run& run) {
  model_ = &model;
  stride_ = compute::padded(rows.size());
  values_.clear();
  for (const double intercept : model.intercepts) values_.insert(values_.end(), stride_, intercept);
  if (!model.support.empty()) {
    queries_.assign(space.layout(), x, rows);
    packed_.assign(space, queries_, all_indices(rows.size()));
    sum_machines(kernel, space, rows.size(), run);
  }
  ballot_.reset(rows.size(), model.classes.size());
  const auto pairs = class_pairs(model.classes.size());
  for (std::size_t m = 0; m < pairs.size(); ++m) ballot_.add(pairs[m], &values_[m * stride_]);
}

double LocalAnswers::decision_value(std::size_t query) const {
  if (values_.empty()) return model_->classes[0] == 1 ? 1 : -1;
  return -values_[query];
}

void LocalAnswers::write_scores(std::size_t query, std::span<double> out) const {
  std::ranges::fill(out, -1.0);
  for (std::size_t c = 0; c < model_->classes.size(); ++c)
    out[model_->classes[c]] = ballot_.score(query, c);
}

void LocalAnswers::write_probabilities(std::size_t query, std::span<double> out) const {
  std::vector<double> pairwise(model_->intercepts.size());
  for (std::size_t m = 0; m < pairwise.size(); ++m) {
    pairwise[m] = Sigmoid{model_->sigmoid_slopes[m],
                          model_->sigmoid_offsets[m]}(values_[m * stride_ + query]);
  }
  std::vector<double> local(model_->classes.size(), 1.0);
  if (!pairwise.empty()) couple_pairs(pairwise, local);
  // By Laplace's rule, the classes that the neighbourhood lacks have this chance together.
  const auto absent = static_cast<double>(out.size() - local.size());
  const double unseen = absent > 0 ? 1 / (model_->rows + 2) : 0;
  std::ranges::fill(out, unseen / std::max(absent, 1.0));
  for (std::size_t c = 0; c < local.size(); ++c) out[model_->classes[c]] = (1 - unseen) * local[c];
}

}  // namespace swarmsvm::falk
