// Fitting the machines of one model, on threads.
#pragma once

#include <span>
#include <vector>

#include "models/formulation.hpp"
#include "models/probability.hpp"

namespace swarmsvm {

/// The rows that have any weight.
struct TrainingSet {
  SvmTask task;
  /// By class; without classes, one list.
  std::vector<std::vector<Index>> rows_of_class;
  /// By row: its weight times its class's.
  std::vector<double> costs;
  std::span<const double> targets{};
  /// Lowers nu for a pair of classes that cannot have it, and does not refuse it.
  bool lowers_nu = false;
};

struct MachineFit {
  Machine machine;  ///< Its terms are training rows.
  Sigmoid sigmoid{};
  SolverOutcome outcome;
  /// The largest weight that a row of cost 1 may have.
  double bound_per_cost = 0;
  double float32_error = 0;
};

/// Just below the largest nu that these classes can have.
[[nodiscard]] double feasible_nu(std::span<const double> costs, std::span<const Index> first,
                                 std::span<const Index> second);

/// Computes the kernel matrix of these rows, for blocks that then read it. Returns false instead if
/// it is larger than `bytes`, or no quicker to read than to compute.
[[nodiscard]] bool share_kernel(const KernelSpace& space, std::span<const Index> rows, double bytes,
                                KernelRows<float>& whole, Run& run);

/// Keeps its memory from one model to the next. Nothing in it carries over into the next result.
class MachineTrainer {
 public:
  MachineTrainer();
  MachineTrainer(const MachineTrainer&) = delete;
  MachineTrainer& operator=(const MachineTrainer&) = delete;
  ~MachineTrainer();

  /// One for each pair of classes, or one in all.
  [[nodiscard]] std::vector<MachineFit> fit(const KernelSpace& space, const TrainingSet& set,
                                            const SvmOptions& options, Run& run);

 private:
  class Fitter;

  std::vector<Fitter> fitters_;  ///< By thread.
  KernelRows<float> whole_;
};

}  // namespace swarmsvm
