// What the machine, or the container, lets this process use.
#pragma once

#include <cstddef>
#include <string_view>

namespace swarmsvm {

inline constexpr double kMegabyte = 1024.0 * 1024.0;

[[nodiscard]] std::size_t usable_cores();

[[nodiscard]] double usable_memory_bytes();

/// Throws OutOfMemory if `what` needs more than the machine has, adding the way out.
void require_memory(double bytes, std::string_view what, std::string_view way_out);

}  // namespace swarmsvm
