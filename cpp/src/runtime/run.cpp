#include "runtime/run.hpp"

#include <algorithm>
#include <exception>
#include <mutex>

#include "runtime/machine.hpp"

#ifdef _OPENMP
#include <omp.h>
#include <pthread.h>
#endif

namespace swarmsvm {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// Unwinds the other threads of a loop whose first exception is already recorded.
struct Cancelled : std::exception {};

/// More threads than this per core only add overhead, and enough of them would abort the process.
constexpr std::size_t kMaxThreadsPerCore = 8;

#ifdef _OPENMP
/// libgomp's pool does not survive fork(), and a child that waits for it hangs.
std::atomic<bool> pool_is_lost = false;

void watch_for_fork() {
  static std::once_flag once;
  std::call_once(once, [] { pthread_atfork(nullptr, nullptr, [] { pool_is_lost = true; }); });
}

bool can_use_threads() { return !pool_is_lost; }
int openmp_threads() { return omp_get_max_threads(); }
#else
bool can_use_threads() { return false; }
int openmp_threads() { return 1; }
#endif

std::size_t resolve_threads(int requested) {
  if (requested <= 0 || !can_use_threads()) return static_cast<std::size_t>(available_threads());
  return std::min(static_cast<std::size_t>(requested), kMaxThreadsPerCore * usable_cores());
}

}  // namespace

int available_threads() {
  return can_use_threads() ? std::min(openmp_threads(), static_cast<int>(usable_cores())) : 1;
}

Run::Run(const Execution& execution)
    : threads_(resolve_threads(execution.threads)), heartbeat_(execution.heartbeat) {}

std::size_t Run::threads() const { return in_team_ ? 1 : threads_; }

void Run::poll() {
  if (cancelled_.load(std::memory_order_relaxed)) throw Cancelled();
  if (!heartbeat_ || std::this_thread::get_id() != caller_) return;
  if (Clock::now() - last_heartbeat_ < 50ms) return;
  heartbeat_();
  last_heartbeat_ = Clock::now();
}

void Run::parallel_for(std::size_t items, std::size_t most_threads, const Body& body) {
  std::atomic<std::size_t> next = 0;
  const auto work = [&](std::size_t worker) {
    for (std::size_t item = next++; item < items; item = next++) {
      poll();
      body(item, worker);
    }
  };
  const std::size_t team = std::min({threads(), most_threads, items});
  if (team > 1) {
    run_team(team, work);
  } else {
    work(0);
  }
}

void Run::brief_for(std::size_t items, std::size_t most_threads, const Body& body) {
  if (std::min({threads(), most_threads, items}) <= 1) return parallel_for(items, 1, body);
  std::size_t first = 0;
  for (; first < items && Clock::now() < crowded_until_; ++first) {
    poll();
    body(first, 0);
  }
  const auto start = Clock::now();
  std::atomic<Clock::rep> busy = 0;
  parallel_for(items - first, most_threads, [&](std::size_t item, std::size_t worker) {
    const auto begun = Clock::now();
    body(first + item, worker);
    busy += (Clock::now() - begun).count();
  });
  const auto lost = Clock::now() - start - Clock::duration(busy);
  if (lost > 1ms) crowded_until_ = Clock::now() + std::min<Clock::duration>(5 * lost, 100ms);
}

#ifdef _OPENMP
void Run::run_team(std::size_t team, const std::function<void(std::size_t)>& work) {
  watch_for_fork();
  std::exception_ptr failure;
  const auto guarded = [&](const auto& action) {
    try {
      action();
    } catch (...) {
      if (!cancelled_.exchange(true)) failure = std::current_exception();
    }
  };
  std::atomic<int> finished = 0;
  // The caller keeps the heartbeat going while it waits, which OpenMP's barrier would not.
  const auto wait_for_team = [&] {
    const auto start = Clock::now();
    while (finished < omp_get_num_threads()) {
      poll();
      if (Clock::now() - start < 5ms) {
        std::this_thread::yield();
      } else {
        std::this_thread::sleep_for(100us);
      }
    }
  };
  in_team_ = true;
#pragma omp parallel num_threads(static_cast<int>(team))
  {
    const auto worker = static_cast<std::size_t>(omp_get_thread_num());
    guarded([&] { work(worker); });
    ++finished;
    if (worker == 0) guarded(wait_for_team);
  }
  in_team_ = false;
  cancelled_ = false;
  if (failure) std::rethrow_exception(failure);
}
#else
void Run::run_team(std::size_t /*team*/, const std::function<void(std::size_t)>& work) { work(0); }
#endif

}  // namespace swarmsvm
