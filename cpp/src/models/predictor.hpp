// The machines of a model, evaluated in whichever way suits them.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "data/validation.hpp"
#include "models/expansion.hpp"
#include "models/linear_machines.hpp"
#include "runtime/machine.hpp"

namespace swarmsvm {

/// One of the two holds the machines.
struct Predictor {
  LinearMachines linear;
  Expansion expansion;

  /// Whether linear machines over these points should become weight vectors. With many classes of
  /// sparse text, those would dwarf the points.
  [[nodiscard]] static bool affords_weights(std::size_t machines, const DataView& points) {
    constexpr std::size_t always = std::size_t{1} << 22;
    return machines * points.columns() <= 4 * points.values().size() + always;
  }
};

/// It is prepared at the first prediction, once rows of its width have come. Its memory grows with
/// that width, which a small file of sparse rows can claim to be anything.
class LazyPredictor {
 public:
  LazyPredictor(std::size_t features, std::function<void(Predictor&)> prepare)
      : features_(features), prepare_(std::move(prepare)) {}

  /// Fills a matrix of `width` values per row of x, through fill(batch, its part of the matrix).
  template <class T, class Fill>
  std::vector<T> map_batches(const DataView& x, std::size_t width, Need need,
                             const Execution& execution, Fill fill) const {
    check_query_shape(x, features_, width * sizeof(T));
    if (x.is_sparse()) check_values(x);
    const auto& [linear, expansion] = predictor_.get([&](Predictor& made) {
      require_memory(50 * static_cast<double>(features_), "This model", "Use fewer features.");
      prepare_(made);
    });
    std::vector<T> out(x.rows() * width);
    Run run(execution);
    const auto use = [&](const ValueBatch& batch) {
      fill(batch, std::span(out).subspan(batch.first_row * width, batch.rows * width));
    };
    if (linear.empty()) {
      expansion.evaluate(x, need, run, use);
    } else {
      linear.evaluate(x, run, use);
    }
    return out;
  }

 private:
  std::size_t features_;
  std::function<void(Predictor&)> prepare_;
  Lazy<Predictor> predictor_;
};

}  // namespace swarmsvm
