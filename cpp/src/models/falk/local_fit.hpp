// Fitting the model of one neighbourhood.
#pragma once

#include <span>
#include <vector>

#include "models/falk/sites.hpp"
#include "models/machine_fit.hpp"

namespace swarmsvm::falk {

/// The options with the kernel's gamma set for these rows, as it is unless it is local.
[[nodiscard]] FalkOptions resolve_gamma(FalkOptions options, const DataView& x);

struct LocalFit {
  LocalSvm model;
  SolverOutcome outcome{};
};

/// One thread's workspace.
class LocalFitter {
 public:
  /// On these points, which are in the order of their distance from the centre.
  [[nodiscard]] LocalFit fit(const Sites& sites, std::span<const Index> points,
                             const FalkOptions& options, Run& run);

 private:
  [[nodiscard]] TrainingSet list_rows(const Sites& sites, std::span<const Index> points,
                                      const FalkOptions& options, LocalSvm& model);
  [[nodiscard]] DataView gather(const Sites& sites, bool ignores_constants);
  void store(std::span<const MachineFit> fits, const FalkOptions& options, LocalFit& fit) const;

  std::vector<Index> point_of_row_;
  StoredRows rows_;
  Buffer<double> values_;
  KernelSpace space_;
  MachineTrainer trainer_;
};

}  // namespace swarmsvm::falk
