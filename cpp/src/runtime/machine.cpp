#include "runtime/machine.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <thread>

#ifdef __linux__
#include <sched.h>
#endif

#include "runtime/checks.hpp"
#include "runtime/constants.hpp"
#include "swarmsvm/errors.hpp"

namespace swarmsvm {
namespace {

/// A number in a control group file. No file, "max" and -1 all mean that there is no limit.
double read_limit(const char* path, int field = 0) {
  std::ifstream file(path);
  double value = 0;
  for (int i = 0; i <= field; ++i) file >> value;
  return file && value > 0 ? value : kInfinity;
}

double quota_in_cores() {
  const auto share = [](double quota, double period) {
    return quota == kInfinity ? kInfinity : std::max(1.0, std::ceil(quota / period));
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

/// What `ulimit -v` or `ulimit -d` leaves, given the field of statm that counts against it.
double room_under(int resource, int field) {
  rlimit limit{};
  if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return kInfinity;
  const double pages = read_limit("/proc/self/statm", field);
  const double used = pages == kInfinity ? 0 : pages * static_cast<double>(sysconf(_SC_PAGESIZE));
  return std::max(static_cast<double>(limit.rlim_cur) - used, 0.0);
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
  return std::min({bytes, room_under(RLIMIT_AS, 0), room_under(RLIMIT_DATA, 5)});
}

void require_memory(double bytes, std::string_view what, std::string_view way_out) {
  // Asking costs as much as predicting a row.
  if (bytes <= kMegabyte || bytes <= usable_memory_bytes()) return;
  throw OutOfMemory(join(what, " needs about ", std::llround(bytes / kMegabyte),
                         " MB, and this process may have ",
                         std::llround(usable_memory_bytes() / kMegabyte), " MB. ", way_out));
}

}  // namespace swarmsvm
