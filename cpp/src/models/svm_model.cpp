// SvmModel: predictions from a solution.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "data/eigen_views.hpp"
#include "data/validation.hpp"
#include "models/expansion.hpp"
#include "models/probability.hpp"
#include "models/voting.hpp"
#include "runtime/checks.hpp"
#include "runtime/machine.hpp"
#include "swarmsvm/svm.hpp"

namespace swarmsvm {
namespace {

/// With fewer support vectors, float32 would save no time worth its digits.
constexpr std::size_t kMinSupportForFloat32 = 128;

void check_solution(const SvmSolution& s) {
  const std::size_t classes = s.classes.size();
  const std::size_t machines = classes * (classes - 1) / 2;
  const std::size_t count = s.support.size();
  const auto all_finite = [](const std::vector<double>& v) { return as_array(v).allFinite(); };
  check_kernel(s.kernel);
  require(classes >= 2 && s.features >= 1 && s.features < (std::size_t{1} << 31) &&
              s.class_weights.size() == classes && s.support_per_class.size() == classes &&
              std::accumulate(s.support_per_class.begin(), s.support_per_class.end(),
                              std::size_t{0}) == count &&
              s.support_vectors.size() == count * s.features &&
              s.coefficients.size() == (classes - 1) * count && s.intercepts.size() == machines &&
              s.iterations.size() == machines &&
              s.sigmoid_offsets.size() == s.sigmoid_slopes.size() &&
              (s.sigmoid_slopes.empty() || s.sigmoid_slopes.size() == machines),
          "The parts of the model do not fit together.");
  require(all_finite(s.support_vectors) && all_finite(s.coefficients) && all_finite(s.intercepts),
          "The dual coefficients or intercepts are not finite. Scale the features, or lower C.");
}

std::vector<Machine> list_machines(const SvmSolution& s, std::span<const ClassPair> pairs) {
  std::vector<std::size_t> start(s.classes.size() + 1);
  std::partial_sum(s.support_per_class.begin(), s.support_per_class.end(), start.begin() + 1);
  std::vector<Machine> machines(pairs.size());
  for (std::size_t p = 0; p < pairs.size(); ++p) {
    const auto add_class = [&](Index label, std::size_t against) {
      for (std::size_t v = start[label]; v < start[label + 1]; ++v) {
        machines[p].terms.add(v, s.coefficients[against * s.support.size() + v]);
      }
    };
    add_class(pairs[p].first, pairs[p].second - 1);
    add_class(pairs[p].second, pairs[p].first);
    machines[p].bias = s.intercepts[p];
  }
  return machines;
}

/// Each machine's terms sum to zero, so measuring from one of its points loses no digits to an offset.
std::vector<double> sum_weight_vectors(MatrixView points, std::span<const Machine> machines) {
  std::vector<double> weights(machines.size() * points.columns);
  for (std::size_t m = 0; m < machines.size(); ++m) {
    const auto& [rows, factors] = machines[m].terms;
    auto sum = as_array(std::span(weights).subspan(m * points.columns, points.columns));
    for (std::size_t j = 1; j < rows.size(); ++j) {
      sum += factors[j] * (as_array(points.row(rows[j])) - as_array(points.row(rows[0])));
    }
  }
  return weights;
}

}  // namespace

struct SvmModel::State {
  SvmSolution solution;
  std::vector<ClassPair> pairs;
  std::vector<double> linear_weights;
  Expansion expansion;

  explicit State(SvmSolution given) : solution(std::move(given)) {
    check_solution(solution);
    pairs = class_pairs(classes());
    auto machines = list_machines(solution, pairs);
    const MatrixView points{solution.support_vectors.data(), solution.support.size(), solution.features};
    if (solution.kernel.type == KernelType::linear) {
      linear_weights = sum_weight_vectors(points, machines);
      for (std::size_t m = 0; m < machines.size(); ++m) {
        machines[m].terms = {.rows = {static_cast<Index>(m)}, .weights = {1.0}};
      }
      const Kernel plain_dot{KernelType::polynomial, GammaRule::given, 1.0, 1, 0.0};
      expansion.assign({linear_weights.data(), machines.size(), solution.features}, plain_dot,
                       machines, Precision::float64);
      return;
    }
    // Only the RBF kernel is bounded for queries of any size.
    const bool uses_float32 = solution.allows_float32 && solution.kernel.type == KernelType::rbf &&
                              points.rows >= kMinSupportForFloat32;
    expansion.assign(points, solution.kernel, machines,
                     uses_float32 ? Precision::float32 : Precision::float64);
  }

  [[nodiscard]] std::size_t classes() const { return solution.classes.size(); }
  [[nodiscard]] bool has_probabilities() const { return !solution.sigmoid_slopes.empty(); }

  /// Fills a matrix of `width` values per row of x, through fill(batch, its part of the matrix).
  template <class T, class Fill>
  std::vector<T> map_batches(MatrixView x, std::size_t width, const Execution& execution,
                             Fill fill) const {
    require(x.columns == solution.features, "X must have ", solution.features, " features; got ",
            x.columns, ".");
    check_finite(x);
    require_memory(static_cast<double>(x.rows) * static_cast<double>(width * sizeof(T)),
                   "This prediction", "Pass fewer rows at a time.");
    std::vector<T> out(x.rows * width);
    Run run(execution);
    expansion.evaluate(x, run, [&](const ValueBatch& batch) {
      fill(batch, std::span(out).subspan(batch.first_row * width, batch.rows * width));
    });
    return out;
  }

  [[nodiscard]] Ballot vote(const ValueBatch& batch) const {
    Ballot ballot;
    ballot.reset(batch.rows, classes());
    for (std::size_t p = 0; p < pairs.size(); ++p) ballot.add(pairs[p], batch.of_machine(p));
    return ballot;
  }

  /// Calls use(row, its class probabilities).
  template <class Use>
  void for_probabilities(const ValueBatch& batch, Use use) const {
    std::vector<double> pairwise(pairs.size());
    std::vector<double> probabilities(classes());
    for (std::size_t row = 0; row < batch.rows; ++row) {
      for (std::size_t p = 0; p < pairs.size(); ++p) {
        const Sigmoid sigmoid{solution.sigmoid_slopes[p], solution.sigmoid_offsets[p]};
        pairwise[p] = sigmoid(batch.of_machine(p)[row]);
      }
      couple_pairs(pairwise, probabilities);
      use(row, std::span<const double>(probabilities));
    }
  }
};

SvmModel::SvmModel(SvmSolution solution) : state_(std::make_shared<State>(std::move(solution))) {}

const SvmSolution& SvmModel::solution() const { return state_->solution; }

std::span<const double> SvmModel::linear_weights() const { return state_->linear_weights; }

std::vector<Index> SvmModel::predict(MatrixView x, bool break_ties,
                                     const Execution& execution) const {
  const State& s = *state_;
  return s.map_batches<Index>(x, 1, execution, [&](const ValueBatch& batch, std::span<Index> out) {
    if (s.has_probabilities()) {
      s.for_probabilities(batch, [&](std::size_t row, std::span<const double> p) {
        out[row] = s.solution.classes[static_cast<std::size_t>(std::ranges::max_element(p) - p.begin())];
      });
      return;
    }
    const Ballot ballot = s.vote(batch);
    for (std::size_t row = 0; row < batch.rows; ++row) {
      out[row] = s.solution.classes[ballot.winner(row, break_ties)];
    }
  });
}

std::vector<double> SvmModel::pair_scores(MatrixView x, const Execution& execution) const {
  const State& s = *state_;
  const std::size_t width = s.pairs.size();
  return s.map_batches<double>(x, width, execution, [&](const ValueBatch& batch, std::span<double> out) {
    if (s.has_probabilities()) {
      s.for_probabilities(batch, [&](std::size_t row, std::span<const double> p) {
        std::ranges::transform(s.pairs, &out[row * width], [&](ClassPair pair) {
          return std::log(p[pair.first] / p[pair.second]);
        });
      });
      return;
    }
    for (std::size_t row = 0; row < batch.rows; ++row) {
      for (std::size_t p = 0; p < width; ++p) out[row * width + p] = batch.of_machine(p)[row];
    }
  });
}

std::vector<double> SvmModel::class_scores(MatrixView x, const Execution& execution) const {
  const State& s = *state_;
  if (s.has_probabilities()) {
    std::vector<double> scores = probabilities(x, execution);
    for (double& score : scores) score = std::log(score);
    return scores;
  }
  const std::size_t width = s.classes();
  return s.map_batches<double>(x, width, execution, [&](const ValueBatch& batch, std::span<double> out) {
    const Ballot ballot = s.vote(batch);
    for (std::size_t row = 0; row < batch.rows; ++row) {
      for (std::size_t c = 0; c < width; ++c) out[row * width + c] = ballot.score(row, c);
    }
  });
}

std::vector<double> SvmModel::probabilities(MatrixView x, const Execution& execution) const {
  const State& s = *state_;
  require(s.has_probabilities(), "The model has no probabilities: fit it with probability=True.");
  const std::size_t width = s.classes();
  return s.map_batches<double>(x, width, execution, [&](const ValueBatch& batch, std::span<double> out) {
    s.for_probabilities(batch, [&](std::size_t row, std::span<const double> p) {
      std::ranges::copy(p, &out[row * width]);
    });
  });
}

}  // namespace swarmsvm
