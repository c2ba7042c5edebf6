#include "models/expansion.hpp"

#include <algorithm>
#include <array>

#include "compute/dispatch.hpp"

namespace swarmsvm {
namespace {

/// Points whose kernel values are held at a time.
constexpr std::size_t kGroup = 32;
constexpr std::size_t kMaxBatch = 128;
/// A batch's panels and sums stay in the L2 cache.
constexpr std::size_t kBatchBytes = std::size_t{256} << 10;

}  // namespace

template <class Real>
struct Expansion::Workspace {
  Buffer<Real> panels;
  Buffer<Real> kernel_values;
  Buffer<double> sums;
};

void Expansion::assign(MatrixView points, const Kernel& kernel, std::span<const Machine> machines,
                       Precision precision) {
  space_.assign(points, kernel);
  precision_ = space_.fits_float32() ? precision : Precision::float64;
  point_count_ = points.rows;
  biases_.clear();
  terms_.clear();
  slices_of_group_.assign((points.rows + kGroup - 1) / kGroup, {});
  for (Index m = 0; m < machines.size(); ++m) {
    biases_.push_back(machines[m].bias);
    const auto& [rows, weights] = machines[m].terms;
    for (std::size_t j = 0; j < rows.size(); ++j) {
      auto& slices = slices_of_group_[rows[j] / kGroup];
      if (slices.empty() || slices.back().machine != m) slices.push_back({m, terms_.rows.size(), 0});
      ++slices.back().terms;
      terms_.add(rows[j] % kGroup, weights[j]);
    }
  }
}

void Expansion::evaluate(MatrixView x, Run& run,
                         const std::function<void(const ValueBatch&)>& use) const {
  if (precision_ == Precision::float32) {
    evaluate_in<float>(x, run, use);
  } else {
    evaluate_in<double>(x, run, use);
  }
}

template <class Real>
void Expansion::evaluate_in(MatrixView x, Run& run,
                            const std::function<void(const ValueBatch&)>& use) const {
  const std::size_t row_bytes = x.columns * sizeof(Real) + biases_.size() * sizeof(double);
  const std::size_t stride = compute::padded(
      std::min({kMaxBatch, kBatchBytes / row_bytes + 1, x.rows / run.threads() + 1}));
  std::vector<Workspace<Real>> workspaces(run.threads());
  run.parallel_for((x.rows + stride - 1) / stride, [&](std::size_t item, std::size_t worker) {
    const std::size_t first = item * stride;
    const MatrixView batch{x.row(first).data(), std::min(stride, x.rows - first), x.columns};
    sum_batch(batch, stride, workspaces[worker], run);
    use({first, batch.rows, workspaces[worker].sums.data(), stride});
  });
}

template <class Real>
void Expansion::sum_batch(MatrixView batch, std::size_t stride, Workspace<Real>& workspace,
                          Run& run) const {
  const auto& routines = compute::routines<Real>();
  const Real* const points = space_.points<Real>();
  space_.pack(batch, workspace.panels);
  Real* const kernel_values = workspace.kernel_values.reserve(kGroup * stride);
  double* const sums = workspace.sums.reserve(biases_.size() * stride);
  for (std::size_t m = 0; m < biases_.size(); ++m) std::fill_n(sums + m * stride, stride, biases_[m]);

  std::array<const Real*, kGroup> inputs{};
  std::array<Real*, kGroup> rows{};
  for (std::size_t r = 0; r < kGroup; ++r) rows[r] = kernel_values + r * stride;
  for (std::size_t group = 0; group < slices_of_group_.size(); ++group) {
    if (group % 256 == 255) run.poll();
    const std::size_t count = std::min(kGroup, point_count_ - group * kGroup);
    for (std::size_t r = 0; r < count; ++r) inputs[r] = points + (group * kGroup + r) * batch.columns;
    routines.tile(space_.formula(), inputs.data(), count, workspace.panels.data(), batch.rows,
                  rows.data());
    for (const auto& [machine, first, terms] : slices_of_group_[group]) {
      for (std::size_t t = 0; t < terms; ++t) inputs[t] = rows[terms_.rows[first + t]];
      routines.add_rows(inputs.data(), &terms_.weights[first], terms, batch.rows,
                        sums + machine * stride);
    }
  }
}

}  // namespace swarmsvm
