#include "runtime/machine.hpp"

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <limits>
#include <thread>

#ifdef __linux__
#include <sched.h>
#endif

#include "runtime/checks.hpp"
#include "swarmsvm/errors.hpp"

namespace swarmsvm {
namespace {

constexpr double kUnlimited = std::numeric_limits<double>::infinity();

/// A number in a control group file. No file, "max" and -1 all mean that there is no limit.
double read_limit(const char* path, int field = 0) {
  std::ifstream file(path);
  double value = 0;
  for (int i = 0; i <= field; ++i) file >> value;
  return file && value > 0 ? value : kUnlimited;
}

double quota_in_cores() {
  const auto share = [](double quota, double period) {
    return quota == kUnlimited ? kUnlimited : std::max(1.0, std::ceil(quota / period));
  };
  return std::min(
      share(read_limit("/sys/fs/cgroup/cpu.max"), read_limit("/sys/fs/cgroup/cpu.max", 1)),
      share(read_limit("/sys/fs/cgroup/cpu/cpu.cfs_quota_us"),
            read_limit("/sys/fs/cgroup/cpu/cpu.cfs_period_us")));
}

double affine_cores() {
#ifdef __linux__
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) == 0) return CPU_COUNT(&cores);
#endif
  return std::max(1U, std::thread::hardware_concurrency());
}

}  // namespace

std::size_t usable_cores() {
  static const double quota = quota_in_cores();
  return static_cast<std::size_t>(std::min(quota, affine_cores()));
}

double usable_memory_bytes() {
  static const double bytes = std::min(
      {static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE)),
       read_limit("/sys/fs/cgroup/memory.max"),
       read_limit("/sys/fs/cgroup/memory/memory.limit_in_bytes")});
  return bytes;
}

void require_memory(double bytes, std::string_view what, std::string_view way_out) {
  if (bytes <= usable_memory_bytes()) return;
  throw OutOfMemory(join(what, " needs about ", std::llround(bytes / kMegabyte),
                         " MB, and this machine has ",
                         std::llround(usable_memory_bytes() / kMegabyte), " MB. ", way_out));
}

}  // namespace swarmsvm
