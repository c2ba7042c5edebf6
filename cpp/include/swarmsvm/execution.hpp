// Threads, cancellation, the instruction set and the version.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "swarmsvm/api.hpp"

namespace swarmsvm {

/// Of the library, as "major.minor.patch".
[[nodiscard]] SWARMSVM_API std::string_view version();

/// How a call runs. Nothing here changes its result.
struct Execution {
  /// Zero or less: available_threads().
  int threads = 0;
  /// Called on the calling thread about every 50 ms. What it throws cancels the call and comes out
  /// of it. Do not throw std::invalid_argument, which a search takes for a failed fit.
  std::function<void()> heartbeat{};
};

/// The cores that CPU affinity, a container's quota and OpenMP's settings allow. It is 1 without
/// OpenMP, and in a child forked after threads were used, where OpenMP would hang.
[[nodiscard]] SWARMSVM_API int available_threads();

/// The instruction sets that this build and CPU share, narrowest first: "baseline", "avx2",
/// "avx512".
[[nodiscard]] SWARMSVM_API std::vector<std::string> vector_levels();

/// The one in use: the widest, unless the environment variable SWARMSVM_VECTOR_LEVEL names another.
[[nodiscard]] SWARMSVM_API std::string vector_level();

/// Switches the level for the whole process. Call it while no other call runs.
SWARMSVM_API void set_vector_level(std::string_view name);

}  // namespace swarmsvm
