// Fitting the model of one neighbourhood.
#pragma once

#include <span>
#include <vector>

#include "models/falk/local_rows.hpp"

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
  void store(std::span<const MachineFit> fits, const FalkOptions& options, LocalFit& fit) const;

  LocalRows rows_;
  MachineTrainer trainer_;
};

}  // namespace swarmsvm::falk
