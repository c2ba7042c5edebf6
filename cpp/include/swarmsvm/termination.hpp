// Why a solver stopped. Stopping short of the tolerance is an outcome, not an error.
#pragma once

#include <cstdint>

namespace swarmsvm {

/// Ordered from best to worst.
enum class Termination : std::uint8_t {
  converged,
  /// The caller's limit on iterations was reached.
  iteration_limit,
  /// Progress stopped, or float64 is too coarse for the tolerance. Unscaled data is the usual
  /// cause.
  stalled,
};

}  // namespace swarmsvm
