// fit_svc: one machine per pair of classes, and their assembly into a model.
#include <algorithm>

#include "data/eigen_views.hpp"
#include "data/validation.hpp"
#include "models/expansion.hpp"
#include "models/probability.hpp"
#include "models/svc_problem.hpp"
#include "models/voting.hpp"
#include "runtime/machine.hpp"
#include "runtime/random.hpp"

namespace swarmsvm {
namespace {

constexpr std::size_t kCalibrationFolds = 5;

/// The rows that have any weight, class by class.
struct TrainingSet {
  std::vector<Index> classes;
  std::vector<double> class_weights;
  std::vector<std::vector<Index>> rows_of_class;
  std::vector<double> costs;  ///< By row: its weight times its class's.
};

struct PairFit {
  Machine machine;  ///< Its terms are training rows.
  Sigmoid sigmoid{};
  SolverOutcome outcome;
  bool allows_float32 = false;
};

TrainingSet gather_classes(std::span<const Index> labels, std::span<const double> weights,
                           const SvmOptions& options, std::size_t classes) {
  std::vector<double> sizes(classes);
  std::vector<std::vector<Index>> rows(classes);
  for (Index i = 0; i < labels.size(); ++i) {
    if (weight_of(weights, i) == 0) continue;
    ++sizes[labels[i]];
    rows[labels[i]].push_back(i);
  }
  const std::vector<double> factors = class_factors(options, sizes);
  TrainingSet set;
  for (Index c = 0; c < classes; ++c) {
    if (rows[c].empty() || factors[c] == 0) continue;
    set.classes.push_back(c);
    set.class_weights.push_back(factors[c]);
    set.rows_of_class.push_back(std::move(rows[c]));
  }
  check_class_count(set.classes.size());
  for (Index i = 0; i < labels.size(); ++i) {
    set.costs.push_back(weight_of(weights, i) * factors[labels[i]]);
  }
  return set;
}

double overall_variance(MatrixView x) {
  const auto values = as_array(std::span(x.data, x.rows * x.columns));
  return (values - values.mean()).square().mean();
}

/// One thread's workspace.
class PairFitter {
 public:
  PairFit fit(const KernelSpace& space, const TrainingSet& set, ClassPair pair,
              const SvmOptions& options, std::span<const double> weights, double cache_bytes,
              Run& run) {
    points_ = set.rows_of_class[pair.first];
    positives_ = points_.size();
    const auto& negatives = set.rows_of_class[pair.second];
    points_.insert(points_.end(), negatives.begin(), negatives.end());
    kernel_.assign(space, points_, points_,
                   useful_cache_bytes(points_.size(), space.features(), options.probability ? 1 + kCalibrationFolds : 1, cache_bytes));
    pose_pair(points_, positives_, set.costs, options.c, problem_);

    PairFit fit;
    fit.outcome = solver_.solve(kernel_, problem_, solver_options(options), run);
    fit.allows_float32 = problem_.precision == Precision::float32;
    fit.machine.bias = find_bias(problem_.dual);
    for (std::size_t i = 0; i < points_.size(); ++i) {
      fit.machine.terms.add(points_[i], problem_.dual.beta[i]);
    }
    if (options.probability) fit.sigmoid = calibrate(set, options, weights, run);
    return fit;
  }

 private:
  /// A row's decision value follows from its gradient, whether or not it took part in the fit.
  [[nodiscard]] double decision_value(std::size_t i, double bias) const {
    return problem_.target[i] - problem_.dual.gradient[i] + bias;
  }

  Sigmoid calibrate(const TrainingSet& set, const SvmOptions& options,
                    std::span<const double> weights, Run& run) {
    const std::size_t size = points_.size();
    std::vector<double> values(size);
    std::vector<double> row_weights(size);
    const double bias = find_bias(problem_.dual);
    for (std::size_t i = 0; i < size; ++i) {
      values[i] = decision_value(i, bias);
      row_weights[i] = weight_of(weights, points_[i]);
    }
    // With fewer rows, leaving some out would change the problem more than it would remove bias.
    if (std::min(positives_, size - positives_) >= kCalibrationFolds) {
      cross_validate(set, options, values, run);
    }
    return fit_sigmoid(values, row_weights, positives_);
  }

  void cross_validate(const TrainingSet& set, const SvmOptions& options, std::span<double> values,
                      Run& run) {
    std::vector<Index> order = all_indices(points_.size());
    Random(options.seed).shuffle(order);
    std::ranges::stable_partition(order, [&](Index i) { return i < positives_; });
    for (std::size_t fold = 0; fold < kCalibrationFolds; ++fold) {
      pose_pair(points_, positives_, set.costs, options.c, problem_);
      for (std::size_t k = fold; k < order.size(); k += kCalibrationFolds) {
        problem_.dual.lower[order[k]] = problem_.dual.upper[order[k]] = 0;
      }
      solver_.solve(kernel_, problem_, solver_options(options), run);
      const double bias = find_bias(problem_.dual);
      for (std::size_t k = fold; k < order.size(); k += kCalibrationFolds) {
        values[order[k]] = decision_value(order[k], bias);
      }
    }
  }

  std::vector<Index> points_;
  std::size_t positives_ = 0;
  KernelBlock kernel_;
  DualProblem problem_;
  DualSolver solver_;
};

/// The solver's linear kernel is centred; this moves a bias back to the data's own origin.
double uncentred_bias(const Machine& machine, MatrixView x, std::span<const double> center) {
  double bias = machine.bias;
  for (std::size_t j = 0; j < machine.terms.rows.size(); ++j) {
    const auto point = as_array(x.row(machine.terms.rows[j])) - as_array(center);
    bias -= machine.terms.weights[j] * (point * as_array(center)).sum();
  }
  return bias;
}

void store_support(MatrixView x, const TrainingSet& set, std::span<const PairFit> fits,
                   SvmSolution& solution) {
  std::vector<bool> is_support(x.rows);
  for (const PairFit& fit : fits) {
    for (const Index row : fit.machine.terms.rows) is_support[row] = true;
  }
  std::vector<std::size_t> position(x.rows);
  for (const auto& rows : set.rows_of_class) {
    solution.support_per_class.push_back(0);
    for (const Index row : rows) {
      if (!is_support[row]) continue;
      position[row] = solution.support.size();
      solution.support.push_back(row);
      ++solution.support_per_class.back();
    }
  }
  const std::size_t count = solution.support.size();
  solution.support_vectors.reserve(count * x.columns);
  for (const Index row : solution.support) {
    solution.support_vectors.insert(solution.support_vectors.end(), x.row(row).begin(), x.row(row).end());
  }
  solution.coefficients.assign((set.classes.size() - 1) * count, 0.0);
  const auto pairs = class_pairs(set.classes.size());
  for (std::size_t p = 0; p < pairs.size(); ++p) {
    const auto& [rows, weights] = fits[p].machine.terms;
    for (std::size_t j = 0; j < rows.size(); ++j) {
      const std::size_t against = weights[j] > 0 ? pairs[p].second - 1 : pairs[p].first;
      solution.coefficients[against * count + position[rows[j]]] = weights[j];
    }
  }
}

}  // namespace

SvmModel fit_svc(MatrixView x, std::span<const Index> labels, const SvmOptions& options,
                 std::span<const double> weights, const Execution& execution) {
  check_shape(x);
  check_finite(x);
  check_weights(weights, x.rows);
  const std::size_t classes = check_labels(labels, x.rows);
  check_options(options, classes);
  const TrainingSet set = gather_classes(labels, weights, options, classes);
  const auto k = static_cast<double>(set.classes.size());
  require_memory(solver_bytes(x.rows, x.columns) + 32 * k * static_cast<double>(x.rows) + 100 * k * k,
                 "This fit", "Use fewer rows, features or classes.");

  SvmSolution solution;
  const bool needs_variance = options.kernel.gamma_rule == GammaRule::scale;
  solution.kernel = resolve_gamma(options.kernel, x.columns, needs_variance ? overall_variance(x) : 0);
  KernelSpace space;
  space.assign(x, solution.kernel);

  Run run(execution);
  const auto pairs = class_pairs(set.classes.size());
  std::vector<PairFit> fits(pairs.size());
  std::vector<PairFitter> fitters(std::min(run.threads(), pairs.size()));
  const double cache_bytes = options.cache_megabytes * kMegabyte / static_cast<double>(fitters.size());
  run.parallel_for(pairs.size(), [&](std::size_t p, std::size_t worker) {
    fits[p] = fitters[worker].fit(space, set, pairs[p], options, weights, cache_bytes, run);
  });

  solution.features = x.columns;
  solution.classes = set.classes;
  solution.class_weights = set.class_weights;
  solution.allows_float32 = true;
  const bool is_linear = solution.kernel.type == KernelType::linear;
  for (const PairFit& fit : fits) {
    solution.intercepts.push_back(is_linear ? uncentred_bias(fit.machine, x, space.center())
                                            : fit.machine.bias);
    solution.iterations.push_back(fit.outcome.steps);
    solution.termination = std::max(solution.termination, fit.outcome.termination);
    solution.allows_float32 = solution.allows_float32 && fit.allows_float32;
    if (options.probability) {
      solution.sigmoid_slopes.push_back(fit.sigmoid.slope);
      solution.sigmoid_offsets.push_back(fit.sigmoid.offset);
    }
  }
  store_support(x, set, fits, solution);
  return SvmModel(std::move(solution));
}

}  // namespace swarmsvm
