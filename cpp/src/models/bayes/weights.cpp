#include "models/bayes/weights.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "compute/dispatch.hpp"
#include "data/eigen_views.hpp"
#include "data/row_lists.hpp"
#include "models/bayes/margins.hpp"
#include "runtime/checks.hpp"

namespace swarmsvm {
namespace {

constexpr std::size_t kFolds = 5;
/// What the paper's fitness charges for using every feature, in units of the error.
constexpr double kPaperPenalty = 0.1 / 0.9;
/// The pulls of each weight towards their common scale and of that scale's logarithm towards 0, in
/// units of one row's loss. So they fade as the rows grow.
constexpr double kPullToEqual = 0.4;
constexpr double kPullToUnit = 1.5;
constexpr double kLeastScale = 1.0 / 64;

/// Equal weights if all are zero.
void rescale_to_mean_one(Eigen::Ref<Eigen::ArrayXd> weights) {
  if (weights.sum() == 0) weights.setOnes();
  weights /= weights.mean();
}

/// The weight of the rows that each feature alone gets right.
std::vector<double> count_hits(const BayesData& data, std::span<const Index> rows,
                               const Likelihoods& model, Run& run) {
  const std::size_t chunks = std::min<std::size_t>(rows.size() / 1024 + 1, 64);
  Eigen::ArrayXXd hits = Eigen::ArrayXXd::Zero(static_cast<Eigen::Index>(data.x.columns),
                                               static_cast<Eigen::Index>(chunks));
  run.parallel_for(chunks, [&](std::size_t chunk, std::size_t /*worker*/) {
    Eigen::ArrayXXd terms;
    std::vector<double> scores(data.classes);
    for (std::size_t k = chunk * rows.size() / chunks; k < (chunk + 1) * rows.size() / chunks;
         ++k) {
      if (k % 1024 == 0) run.poll();
      model.terms(data.x.row(rows[k]), terms);
      for (Eigen::Index f = 0; f < terms.rows(); ++f) {
        as_array(scores) = model.log_priors() + terms.row(f).transpose();
        const bool is_hit = best_class(scores) == data.labels[rows[k]];
        hits(f, static_cast<Eigen::Index>(chunk)) += is_hit ? weight_of(data.weights, rows[k]) : 0;
      }
    }
  });
  std::vector<double> sums(data.x.columns);
  as_array(sums) = hits.rowwise().sum();
  return sums;
}

/// A point has a coordinate from 0 to 2 for each feature and, for the Brier score, their scale.
class WeightProblem {
 public:
  WeightProblem(const Margins& margins, std::size_t features, WeightObjective objective)
      : margins_(margins), features_(features), objective_(objective) {}

  [[nodiscard]] SearchSpace space() const {
    SearchSpace space{.coordinates = std::vector<Coordinate>(features_, {0, 2})};
    if (is_brier()) space.coordinates.push_back({kLeastScale, 2, true});
    space.start = Point{std::vector<double>(space.coordinates.size(), 1.0), {}};
    return space;
  }

  [[nodiscard]] Eigen::ArrayXd weights_at(const Point& point) const {
    Eigen::ArrayXd weights = shape_of(point);
    if (is_brier()) return weights * point.values.back();
    rescale_to_mean_one(weights);
    return objective_ == WeightObjective::printed ? weights / weights.size() : weights;
  }

  [[nodiscard]] std::vector<double> losses(std::span<const Proposal> proposals, Run& run) const {
    const auto features = static_cast<Eigen::Index>(features_);
    Eigen::ArrayXXf weights = Eigen::ArrayXXf::Ones(features + 1, std::ssize(proposals));
    std::vector<double> cutoffs(proposals.size());
    std::vector<double> losses(proposals.size());
    for (Index k = 0; k < proposals.size(); ++k) {
      weights.col(k).head(features) = weights_at(proposals[k].point).cast<float>();
      cutoffs[k] = proposals[k].cutoff;
      losses[k] = penalty_at(proposals[k].point);
    }
    const compute::Table& table = compute::table();
    margins_.add_losses(is_brier() ? table.brier_loss : table.error_loss, weights, cutoffs, losses,
                        run);
    return losses;
  }

 private:
  [[nodiscard]] bool is_brier() const { return objective_ == WeightObjective::brier; }

  [[nodiscard]] Eigen::Map<const Eigen::ArrayXd> shape_of(const Point& point) const {
    return as_array(std::span(point.values).first(features_));
  }

  [[nodiscard]] double penalty_at(const Point& point) const {
    const auto shape = shape_of(point);
    if (!is_brier())
      return kPaperPenalty * (shape.sum() > 0 ? (shape > 0).cast<double>().mean() : 1);
    const double pull = kPullToEqual * (shape - 1).square().sum() +
                        kPullToUnit * std::pow(std::log(point.values.back()), 2);
    return pull / static_cast<double>(margins_.rows());
  }

  const Margins& margins_;
  std::size_t features_;
  WeightObjective objective_;
};

/// How far to follow the searched weights, from 0 to 1. The search has seen these rows, so it
/// always saves a few errors: they count only as they stand out from the noise of their number.
double trust_in(const Eigen::ArrayXd& found, const Margins& margins, Run& run) {
  Eigen::ArrayXXf weights = Eigen::ArrayXXf::Ones(found.size() + 1, 2);
  weights.col(1).head(found.size()) = found.cast<float>();
  constexpr std::array<double, 2> no_cutoffs = {2, 2};
  std::array<double, 2> errors{};
  margins.add_losses(compute::table().error_loss, weights, no_cutoffs, errors, run);
  const auto rows = static_cast<double>(margins.rows());
  const double deviations =
      rows * (errors[0] - errors[1]) / std::sqrt(rows * (errors[0] + errors[1]) / 2 + 1);
  const double by_chance = 0.5 + static_cast<double>(found.size()) / rows;
  return std::clamp(deviations - by_chance, 0.0, 1.0);
}

Eigen::ArrayXd search_weights(const BayesData& data, std::span<const Index> rows,
                              std::span<const Index> columns, const NaiveBayesOptions& options,
                              Run& run) {
  const WeightSearch& search = options.search;
  require_between("n_runs", static_cast<double>(search.runs), 1, 10'000);
  require(!std::holds_alternative<GridSearch>(search.method),
          "A grid cannot search the weights: use a swarm.");
  const Margins margins(data, rows, columns, options.smoothing,
                        search.objective == WeightObjective::printed ? 1 : kFolds, search.seed,
                        run);
  const WeightProblem problem(margins, columns.size(), search.objective);
  Eigen::ArrayXXd found(std::ssize(columns), static_cast<Eigen::Index>(search.runs));
  const auto search_once = [&](std::size_t number, std::size_t /*worker*/) {
    const auto optimizer =
        Optimizer::make(search.method, problem.space(), (search.seed << 14) + number + 1);
    const Minimum minimum = minimize(
        [&](std::span<const Proposal> proposals) { return problem.losses(proposals, run); },
        *optimizer, {search.evaluations});
    found.col(static_cast<Eigen::Index>(number)) = problem.weights_at(minimum.point);
  };
  // A run that would be left alone at the end threads its generations instead.
  const std::size_t alone = search.runs % run.threads() == 1 ? 1 : 0;
  run.parallel_for(search.runs - alone, search_once);
  if (alone == 1) search_once(search.runs - 1, 0);
  const Eigen::ArrayXd mean = found.rowwise().mean();
  return search.objective == WeightObjective::brier ? mean.pow(trust_in(mean, margins, run)) : mean;
}

}  // namespace

std::vector<Index> weighted_rows(const BayesData& data, std::vector<Index> rows) {
  std::erase_if(rows, [&](Index row) { return weight_of(data.weights, row) == 0; });
  return rows;
}

void check_feature_weights(std::span<const double> weights, std::size_t features) {
  require(weights.size() == features, "weights must have one value for each of the ", features,
          " features; got ", weights.size(), ".");
  for (const double weight : weights) require_between("Each of the weights", weight, 0, 1e30);
}

FeatureWeigher::FeatureWeigher(const BayesData& data, std::vector<Index> rows,
                               const Likelihoods& model, const NaiveBayesOptions& options, Run& run)
    : data_(&data), options_(&options), rows_(std::move(rows)), fixed_(data.x.columns, 1.0) {
  if (options.weighting == Weighting::accuracy) fixed_ = count_hits(data, rows_, model, run);
  if (options.weighting != Weighting::given) return;
  check_feature_weights(options.weights, data.x.columns);
  fixed_ = options.weights;
}

std::vector<double> FeatureWeigher::weights_for(std::span<const Index> columns, Run& run) const {
  Eigen::ArrayXd own(std::ssize(columns));
  std::ranges::transform(columns, own.data(), [&](Index f) { return fixed_[f]; });
  if (options_->weighting == Weighting::accuracy) rescale_to_mean_one(own);
  if (options_->weighting == Weighting::swarm)
    own = search_weights(*data_, rows_, columns, *options_, run);
  std::vector<double> weights(fixed_.size());
  for (Index k = 0; k < columns.size(); ++k) weights[columns[k]] = own[k];
  return weights;
}

}  // namespace swarmsvm
