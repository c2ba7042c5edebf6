// SvmModel: predictions from a solution.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "data/eigen_views.hpp"
#include "data/validation.hpp"
#include "models/predictor.hpp"
#include "models/probability.hpp"
#include "models/voting.hpp"
#include "runtime/checks.hpp"
#include "swarmsvm/svm.hpp"

namespace swarmsvm {
namespace {

bool has_consistent_vectors(const SvmSolution& s) {
  const std::size_t count = s.support.size();
  if (s.kernel.type == KernelType::precomputed) {
    return s.support_vectors.empty() && s.support_row_starts.empty() &&
           std::ranges::all_of(s.support, [&](Index i) { return i < s.features; });
  }
  return s.support_row_starts.empty() ? s.support_vectors.size() == count * s.features
                                      : s.support_row_starts.size() == count + 1;
}

void check_solution(const SvmSolution& s) {
  const bool classifies = s.task == SvmTask::classification;
  const std::size_t classes = classifies ? s.classes.size() : 2;
  const std::size_t machines = classes * (classes - 1) / 2;
  const std::size_t count = s.support.size();
  check_kernel(s.kernel);
  require(classes >= 2 && s.features >= 1 && s.features <= kMaxSide &&
              (classifies || s.classes.empty()) && s.class_weights.size() == s.classes.size() &&
              s.support_per_class.size() == (classifies ? classes : 1) &&
              std::accumulate(s.support_per_class.begin(), s.support_per_class.end(),
                              std::size_t{0}) == count &&
              has_consistent_vectors(s) && s.coefficients.size() == (classes - 1) * count &&
              s.intercepts.size() == machines && s.iterations.size() == machines &&
              s.sigmoid_offsets.size() == s.sigmoid_slopes.size() &&
              (s.sigmoid_slopes.empty() || (classifies && s.sigmoid_slopes.size() == machines)),
          "The parts of the model do not fit together.");
  check_values(s.support_view());
  require(as_array(s.coefficients).allFinite() && as_array(s.intercepts).allFinite(),
          "The dual coefficients or intercepts are not finite. Scale the features, or lower C.");
}

}  // namespace

DataView SvmSolution::support_view() const {
  if (!support_row_starts.empty())
    return SparseView{support_row_starts, support_indices, support_vectors, features};
  return MatrixView{support_vectors.data(), support_vectors.empty() ? 0 : support.size(), features};
}

struct SvmModel::State {
  SvmSolution solution;
  std::vector<ClassPair> pairs;
  std::vector<std::size_t> class_starts;  ///< Among the support vectors.
  LazyPredictor machines{solution.features, [this](Predictor& made) { prepare(made); }};

  explicit State(SvmSolution given) : solution(std::move(given)) {
    check_solution(solution);
    pairs = class_pairs(std::max<std::size_t>(classes(), 2));
    class_starts.assign(std::max<std::size_t>(classes(), 2) + 1, solution.support.size());
    std::exclusive_scan(solution.support_per_class.begin(), solution.support_per_class.end(),
                        class_starts.begin(), std::size_t{0});
  }

  void prepare(Predictor& predictor) const {
    const bool is_linear = solution.kernel.type == KernelType::linear;
    if (is_linear && Predictor::affords_weights(pairs.size(), solution.support_view())) {
      for (std::size_t m = 0; m < pairs.size(); ++m)
        predictor.linear.add(weights_of(m), solution.intercepts[m]);
      return;
    }
    std::vector<Machine> sums;
    sums.reserve(pairs.size());
    for (std::size_t m = 0; m < pairs.size(); ++m)
      sums.push_back({terms_of(m), solution.intercepts[m]});
    if (solution.kernel.type == KernelType::precomputed) {
      predictor.expansion.assign_precomputed(solution.support, sums);
      return;
    }
    // The largest of a million errors is about 8 times the typical one. A regressor has no sign
    // that a rare error could flip, and the tolerance itself moves its predictions by more.
    const double allowed_error =
        solution.tolerance / (solution.task == SvmTask::regression ? 1 : 8);
    predictor.expansion.assign(solution.support_view(), is_linear ? kPlainDot : solution.kernel,
                               sums, solution.float32_error, allowed_error);
  }

  [[nodiscard]] RowWeights terms_of(std::size_t machine) const {
    const ClassPair pair = pairs[machine];
    const std::size_t firsts = class_starts[pair.first + 1] - class_starts[pair.first];
    const std::size_t seconds = class_starts[pair.second + 1] - class_starts[pair.second];
    const auto vector_at = [&](std::size_t k) {
      return static_cast<Index>(k < firsts ? class_starts[pair.first] + k
                                           : class_starts[pair.second] + k - firsts);
    };
    RowWeights terms;
    terms.assign(firsts + seconds, vector_at, [&](std::size_t k) {
      const std::size_t against = k < firsts ? pair.second - 1 : pair.first;
      return solution.coefficients[against * solution.support.size() + vector_at(k)];
    });
    return terms;
  }

  [[nodiscard]] std::vector<double> weights_of(std::size_t machine) const {
    return weight_vector(solution.support_view(), terms_of(machine),
                         solution.task != SvmTask::one_class);
  }

  void require_classes() const {
    require(solution.task == SvmTask::classification,
            "The model has no classes: use decision_values.");
  }

  [[nodiscard]] std::size_t classes() const { return solution.classes.size(); }
  [[nodiscard]] bool has_probabilities() const { return !solution.sigmoid_slopes.empty(); }

  template <class T, class Fill>
  std::vector<T> map_batches(const DataView& x, std::size_t width, const Execution& execution,
                             Fill fill, Need need = Need::values) const {
    require(!x.is_sparse() || solution.kernel.type != KernelType::precomputed,
            "Sparse precomputed kernels are not supported.");
    return machines.map_batches<T>(x, width, need, execution, fill);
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

std::vector<double> SvmModel::linear_weights(std::size_t machine) const {
  require(solution().kernel.type == KernelType::linear, "Only a linear kernel has weight vectors.");
  require(machine < state_->pairs.size(), "The machine must be below ", state_->pairs.size(),
          "; got ", machine, ".");
  return state_->weights_of(machine);
}

std::vector<Index> SvmModel::predict(const DataView& x, bool break_ties,
                                     const Execution& execution) const {
  const State& s = *state_;
  s.require_classes();
  const auto choose = [&](const ValueBatch& batch, std::span<Index> out) {
    if (s.has_probabilities()) {
      s.for_probabilities(batch, [&](std::size_t row, std::span<const double> p) {
        out[row] =
            s.solution.classes[static_cast<std::size_t>(std::ranges::max_element(p) - p.begin())];
      });
      return;
    }
    const Ballot ballot = s.vote(batch);
    for (std::size_t row = 0; row < batch.rows; ++row) {
      out[row] = s.solution.classes[ballot.winner(row, break_ties)];
    }
  };
  const bool reads_values = s.has_probabilities() || (break_ties && s.classes() > 2);
  return s.map_batches<Index>(x, 1, execution, choose, reads_values ? Need::values : Need::signs);
}

std::vector<double> SvmModel::decision_values(const DataView& x, const Execution& execution) const {
  const State& s = *state_;
  const std::size_t width = s.pairs.size();
  return s.map_batches<double>(
      x, width, execution, [&](const ValueBatch& batch, std::span<double> out) {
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

std::vector<double> SvmModel::class_scores(const DataView& x, const Execution& execution) const {
  const State& s = *state_;
  s.require_classes();
  if (s.has_probabilities()) {
    std::vector<double> scores = probabilities(x, execution);
    for (double& score : scores) score = std::log(score);
    return scores;
  }
  const std::size_t width = s.classes();
  return s.map_batches<double>(
      x, width, execution,
      [&](const ValueBatch& batch, std::span<double> out) { s.vote(batch).write_scores(out); });
}

std::vector<double> SvmModel::probabilities(const DataView& x, const Execution& execution) const {
  const State& s = *state_;
  require(s.has_probabilities(), "The model has no probabilities: fit it with probability=True.");
  const std::size_t width = s.classes();
  return s.map_batches<double>(
      x, width, execution, [&](const ValueBatch& batch, std::span<double> out) {
        s.for_probabilities(batch, [&](std::size_t row, std::span<const double> p) {
          std::ranges::copy(p, &out[row * width]);
        });
      });
}

}  // namespace swarmsvm
