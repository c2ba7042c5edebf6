#include "models/linear_machines.hpp"

#include <algorithm>

#include "data/eigen_views.hpp"

namespace swarmsvm {

std::vector<double> weight_vector(const DataView& points, const RowWeights& terms,
                                  bool is_balanced) {
  std::vector<double> sum(points.columns());
  for (std::size_t j = 0; j < terms.rows.size(); ++j) {
    const auto [indices, values] = points.row(terms.rows[j]);
    const double weight = terms.weights[j];
    if (points.is_sparse()) {
      for (std::size_t k = 0; k < values.size(); ++k) sum[indices[k]] += weight * values[k];
    } else if (is_balanced) {
      as_array(sum) += weight * (as_array(values) - as_array(points.row(terms.rows[0]).values));
    } else {
      as_array(sum) += weight * as_array(values);
    }
  }
  return sum;
}

void LinearMachines::evaluate(const DataView& x, Run& run, const BatchConsumer& use) const {
  // Enough products in a batch to be worth a thread.
  const std::size_t per_row =
      biases_.size() * (x.values().size() / std::max<std::size_t>(x.rows(), 1) + 8);
  const std::size_t stride = std::min(x.rows(), 100'000 / per_row) + 1;
  run.parallel_for((x.rows() + stride - 1) / stride, [&](std::size_t item, std::size_t /*worker*/) {
    const std::size_t first = item * stride;
    const std::size_t rows = std::min(stride, x.rows() - first);
    std::vector<double> values(biases_.size() * rows);
    for (std::size_t m = 0; m < biases_.size(); ++m) {
      for (std::size_t i = 0; i < rows; ++i)
        values[m * rows + i] = dot(x.row(first + i), weights_[m]) + biases_[m];
    }
    use({first, rows, values.data(), rows});
  });
}

}  // namespace swarmsvm
