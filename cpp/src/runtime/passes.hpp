// Loops over memory, which are worth threads only where it is large.
#pragma once

#include <algorithm>
#include <cstddef>

#include "runtime/run.hpp"

namespace swarmsvm {

/// By default every pass runs on its caller.
class Passes {
 public:
  Passes() = default;
  /// The run must outlive every pass.
  explicit Passes(Run& run) : run_(&run) {}

  /// Calls body(first, end) for ranges that cover `count` items, and start at multiples of `step`.
  template <class Body>
  void split(std::size_t count, std::size_t values_per_item, std::size_t step, Body body) const {
    constexpr std::size_t least_values = 1 << 19;
    if (run_ == nullptr || count * values_per_item < least_values) return body(0, count);
    const std::size_t size = (count / (4 * run_->threads() * step) + 1) * step;
    run_->brief_for((count + size - 1) / size, run_->threads(),
                    [&](std::size_t item, std::size_t /*worker*/) {
                      body(item * size, std::min((item + 1) * size, count));
                    });
  }

 private:
  Run* run_ = nullptr;
};

}  // namespace swarmsvm
