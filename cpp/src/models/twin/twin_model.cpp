// TwinModel: predictions from a solution.
#include <array>

#include "data/eigen_views.hpp"
#include "models/predictor.hpp"
#include "models/twin/pair.hpp"
#include "models/voting.hpp"
#include "runtime/checks.hpp"

namespace swarmsvm {
namespace {

void check_solution(const TwinSolution& s) {
  check_kernel(s.kernel);
  const std::size_t planes = s.biases.size();
  const std::size_t halves = s.classes.size() * (s.classes.size() - 1);
  const bool has_basis = !s.basis.empty();
  require(s.classes.size() >= 2 && s.features >= 1 && s.features <= kMaxSide && planes > 0 &&
              planes % halves == 0 && planes / halves == s.directions &&
              s.scales.size() == planes && s.iterations.size() == planes &&
              s.kernel.type != KernelType::precomputed &&
              s.basis_vectors.view(s.features).rows() == s.basis.size() &&
              (has_basis ? s.weights.row_starts.size() == planes + 1
                         : s.kernel.type == KernelType::linear && s.weights.row_starts.empty() &&
                               s.weights.values.size() == planes * s.features) &&
              as_array(s.biases).allFinite() && as_array(s.scales).allFinite(),
          "The parts of the model do not fit together.");
  check_values(s.basis_vectors.view(s.features));
  check_values(s.weights.view(has_basis ? s.basis.size() : s.features));
}

}  // namespace

struct TwinModel::State {
  TwinSolution solution;
  std::vector<ClassPair> pairs;
  LazyPredictor machines{solution.features, [this](Predictor& made) { prepare(made); }};

  explicit State(TwinSolution given) : solution(std::move(given)) {
    check_solution(solution);
    pairs = class_pairs(solution.classes.size());
  }

  void prepare(Predictor& predictor) const {
    const std::size_t planes = solution.biases.size();
    const bool is_linear = solution.kernel.type == KernelType::linear;
    if (is_linear && (solution.basis.empty() || Predictor::affords_weights(planes, points()))) {
      for (std::size_t p = 0; p < planes; ++p)
        predictor.linear.add(weights_of(p), solution.biases[p]);
      return;
    }
    std::vector<Machine> sums;
    sums.reserve(planes);
    for (std::size_t p = 0; p < planes; ++p) sums.push_back({terms_of(p), solution.biases[p]});
    predictor.expansion.assign(points(), is_linear ? kPlainDot : solution.kernel, sums,
                               solution.float32_error, solution.tolerance / 16);
  }

  [[nodiscard]] DataView points() const { return solution.basis_vectors.view(solution.features); }

  [[nodiscard]] RowWeights terms_of(std::size_t plane) const {
    const DataView::Row row = solution.weights.view(solution.basis.size()).row(plane);
    RowWeights terms;
    for (std::size_t k = 0; k < row.values.size(); ++k) terms.add(row.indices[k], row.values[k]);
    return terms;
  }

  [[nodiscard]] std::vector<double> weights_of(std::size_t plane) const {
    if (!solution.basis.empty()) return weight_vector(points(), terms_of(plane), false);
    const auto weights = solution.weights.view(solution.features).row(plane).values;
    return {weights.begin(), weights.end()};
  }

  /// Calls use(pair, for each row its distances to the pair's two halves).
  template <class Use>
  void for_pairs(const ValueBatch& batch, Use use) const {
    std::array<std::vector<double>, 2> distances;
    std::size_t plane = 0;
    for (std::size_t p = 0; p < pairs.size(); ++p) {
      for (std::vector<double>& distance : distances) {
        distance.clear();
        for (std::size_t k = 0; k < solution.directions; ++k, ++plane) {
          twin::add_residuals(distance, {batch.of_machine(plane), batch.rows},
                              solution.scales[plane]);
        }
      }
      use(p, distances[0], distances[1]);
    }
  }

  [[nodiscard]] Ballot vote(const ValueBatch& batch) const {
    Ballot ballot;
    ballot.reset(batch.rows, solution.classes.size());
    for_pairs(batch, [&](std::size_t p, const auto& positive, const auto& negative) {
      twin::cast_votes(ballot, pairs[p], positive, negative);
    });
    return ballot;
  }

  template <class T, class Fill>
  std::vector<T> map_batches(const DataView& x, std::size_t width, const Execution& execution,
                             Fill fill) const {
    return machines.map_batches<T>(x, width, Need::values, execution, fill);
  }
};

TwinModel::TwinModel(TwinSolution solution)
    : state_(std::make_shared<State>(std::move(solution))) {}

const TwinSolution& TwinModel::solution() const { return state_->solution; }

std::vector<double> TwinModel::linear_weights(std::size_t plane) const {
  require(solution().kernel.type == KernelType::linear, "Only a linear kernel has weight vectors.");
  require(plane < solution().biases.size(), "The plane must be below ", solution().biases.size(),
          "; got ", plane, ".");
  return state_->weights_of(plane);
}

std::vector<Index> TwinModel::predict(const DataView& x, const Execution& execution) const {
  return state_->map_batches<Index>(x, 1, execution,
                                    [&](const ValueBatch& batch, std::span<Index> out) {
                                      const Ballot ballot = state_->vote(batch);
                                      for (std::size_t row = 0; row < batch.rows; ++row)
                                        out[row] = solution().classes[ballot.winner(row, true)];
                                    });
}

std::vector<double> TwinModel::decision_values(const DataView& x,
                                               const Execution& execution) const {
  const std::size_t width = state_->pairs.size();
  return state_->map_batches<double>(
      x, width, execution, [&](const ValueBatch& batch, std::span<double> out) {
        state_->for_pairs(batch, [&](std::size_t p, const auto& positive, const auto& negative) {
          for (std::size_t row = 0; row < batch.rows; ++row)
            out[row * width + p] = negative[row] - positive[row];
        });
      });
}

std::vector<double> TwinModel::class_scores(const DataView& x, const Execution& execution) const {
  return state_->map_batches<double>(x, solution().classes.size(), execution,
                                     [&](const ValueBatch& batch, std::span<double> out) {
                                       state_->vote(batch).write_scores(out);
                                     });
}

}  // namespace swarmsvm
