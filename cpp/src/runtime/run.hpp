// The library's one parallel loop, and its cancellation.
#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <functional>
#include <thread>

#include "swarmsvm/execution.hpp"

namespace swarmsvm {

/// The threads of one public call.
class Run {
 public:
  using Body = std::function<void(std::size_t, std::size_t)>;

  explicit Run(const Execution& execution);

  /// How many threads a loop started here would use: 1 inside another loop.
  [[nodiscard]] std::size_t threads() const;

  /// Throws if the call was cancelled. Long loops call it at least every few milliseconds.
  void poll();

  /// Calls body(item, worker) for each item, handing items out in order. `worker` is below
  /// threads(), and no two calls share one at a time. The first exception ends the loop and is
  /// rethrown.
  void parallel_for(std::size_t items, const Body& body) { parallel_for(items, threads_, body); }

  /// The same on at most this many threads.
  void parallel_for(std::size_t items, std::size_t most_threads, const Body& body);

  /// The same for a loop of microseconds, which is one of many. While other threads hold the cores,
  /// such as a BLAS library's that spin after a product, each team would wait milliseconds for its
  /// turn; so after one has, these loops run on the caller for a while.
  void brief_for(std::size_t items, std::size_t most_threads, const Body& body);

 private:
  void run_team(std::size_t team, const std::function<void(std::size_t)>& work);

  std::size_t threads_;
  std::function<void()> heartbeat_;
  std::thread::id caller_ = std::this_thread::get_id();
  std::chrono::steady_clock::time_point last_heartbeat_ = std::chrono::steady_clock::now();
  std::chrono::steady_clock::time_point crowded_until_{};
  std::atomic<bool> cancelled_ = false;
  bool in_team_ = false;
};

}  // namespace swarmsvm
