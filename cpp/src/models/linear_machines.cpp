#include "models/linear_machines.hpp"

#include <algorithm>

#include "compute/panels.hpp"
#include "data/eigen_views.hpp"
#include "data/rows.hpp"
#include "data/validation.hpp"

namespace swarmsvm {
namespace {

constexpr std::size_t kGatheredMachines = 6;

}  // namespace

std::vector<double> weight_vector(const DataView& points, const RowWeights& terms,
                                  bool is_balanced) {
  std::vector<double> sum(points.columns());
  for (std::size_t j = 0; j < terms.rows.size(); ++j) {
    const DataView::Row row = points.row(terms.rows[j]);
    if (is_balanced && !points.is_sparse()) {
      const auto origin = points.row(terms.rows[0]).values;
      as_array(sum) += terms.weights[j] * (as_array(row.values) - as_array(origin));
    } else {
      add_scaled(row, terms.weights[j], sum);
    }
  }
  return sum;
}

/// The rows take the vector lanes, so each goes through the same operations whatever its batch.
void LinearMachines::multiply(const DataView& x, const ValueBatch& batch) const {
  std::vector<double> panels(compute::panel_size(batch.rows, x.columns()));
  compute::fill_panels(batch.rows, x.columns(), panels.data(), [&](std::size_t i, std::size_t f) {
    return x.row(batch.first_row + i).values[f];
  });
  std::vector<const double*> sources(biases_.size());
  std::vector<double*> out(biases_.size());
  for (std::size_t m = 0; m < biases_.size(); ++m) {
    sources[m] = weights_[m].data();
    out[m] = batch.values + m * batch.stride;
    std::fill_n(out[m], batch.stride, biases_[m]);
  }
  compute::routines<double>().tile({compute::Formula::dot, 1, 0}, sources.data(), sources.size(),
                                   {panels.data(), x.columns(), batch.rows}, true, out.data());
}

/// A sparse value finds all its weights in one place, where each machine's would miss the cache.
void LinearMachines::gather(const DataView& x, const ValueBatch& batch) const {
  const std::size_t machines = biases_.size();
  const std::vector<double>& by_feature = by_feature_.get([&](std::vector<double>& made) {
    made.reserve(x.columns() * machines);
    for (std::size_t f = 0; f < x.columns(); ++f) {
      for (const std::vector<double>& weights : weights_) made.push_back(weights[f]);
    }
  });
  for (std::size_t i = 0; i < batch.rows; ++i) {
    const DataView::Row row = x.row(batch.first_row + i);
    // Sums that stay in registers. The last run overlaps the one before it.
    for (std::size_t next = 0; next < machines; next += kGatheredMachines) {
      using Sums = Eigen::Array<double, kGatheredMachines, 1>;
      const std::size_t first = std::min(next, machines - kGatheredMachines);
      Sums sums = Sums::Zero();
      for (std::size_t k = 0; k < row.values.size(); ++k)
        sums += row.values[k] * Sums::Map(&by_feature[row.indices[k] * machines + first]);
      for (std::size_t m = first; const double sum : sums) {
        batch.values[m * batch.stride + i] = sum + biases_[m];
        ++m;
      }
    }
  }
}

void LinearMachines::evaluate(const DataView& x, Run& run, const BatchConsumer& use) const {
  constexpr std::size_t many_machines = 16;
  const bool are_many = biases_.size() >= many_machines;
  // Enough products in a batch to be worth a thread, and enough rows to repay each machine's turn.
  const std::size_t per_row =
      biases_.size() * (x.values().size() / std::max<std::size_t>(x.rows(), 1) + 8);
  const std::size_t height = std::min(x.rows(), 100'000 / per_row) + 1;
  const std::size_t step = are_many ? compute::padded(height) : height;
  std::vector<Buffer<double>> workspaces(run.threads());
  run.parallel_for((x.rows() + step - 1) / step, [&](std::size_t item, std::size_t worker) {
    const std::size_t first = item * step;
    const std::size_t rows = std::min(step, x.rows() - first);
    const std::size_t stride = are_many ? compute::padded(rows, compute::kPanel) : rows;
    const ValueBatch batch{first, rows, workspaces[worker].reserve(biases_.size() * stride),
                           stride};
    if (are_many && !x.is_sparse()) {
      multiply(x, batch);
    } else if (x.is_sparse() && biases_.size() >= kGatheredMachines) {
      gather(x, batch);
    } else {
      for (std::size_t m = 0; m < biases_.size(); ++m) {
        for (std::size_t i = 0; i < rows; ++i)
          batch.values[m * stride + i] = dot(x.row(first + i), weights_[m]) + biases_[m];
      }
    }
    // Any value that is not finite shows in a product, which spares a pass over dense rows.
    if (!x.is_sparse() && !as_array(std::span(batch.values, rows)).allFinite())
      check_values(MatrixView{x.row(first).values.data(), rows, x.columns()});
    use(batch);
  });
}

}  // namespace swarmsvm
