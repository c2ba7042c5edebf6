// Prediction from weight vectors.
#pragma once

#include <span>
#include <vector>

#include "models/machine.hpp"
#include "runtime/lazy.hpp"

namespace swarmsvm {

/// The sum of a machine's weighted points. If the weights sum to zero, as `is_balanced` says, an
/// offset in dense points costs no digits.
[[nodiscard]] std::vector<double> weight_vector(const DataView& points, const RowWeights& terms,
                                                bool is_balanced);

/// Machines of the form w'x + bias.
class LinearMachines {
 public:
  void add(std::vector<double> weights, double bias) {
    weights_.push_back(std::move(weights));
    biases_.push_back(bias);
  }

  [[nodiscard]] bool empty() const { return biases_.empty(); }

  /// It checks the values of dense rows itself.
  void evaluate(const DataView& x, Run& run, const BatchConsumer& use) const;

 private:
  void multiply(const DataView& x, const ValueBatch& batch) const;
  void gather(const DataView& x, const ValueBatch& batch) const;

  std::vector<std::vector<double>> weights_;
  /// For sparse rows: features by machines.
  Lazy<std::vector<double>> by_feature_;
  std::vector<double> biases_;
};

}  // namespace swarmsvm
