#include "compute/dispatch.hpp"

#include <atomic>
#include <cstdlib>
#include <stdexcept>
#include <string>
#include <vector>

#include "swarmsvm/execution.hpp"

namespace swarmsvm {
namespace compute {
namespace baseline {
extern const Table kTable;
}
namespace avx2 {
extern const Table kTable;
}
namespace avx512 {
extern const Table kTable;
}
}  // namespace compute

namespace {

struct Level {
  const char* name;
  const compute::Table* table;
};

std::vector<Level> detect_levels() {
  std::vector<Level> levels = {{"baseline", &compute::baseline::kTable}};
#ifdef SWARMSVM_X86_LEVELS
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return levels;
  levels.push_back({"avx2", &compute::avx2::kTable});
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
      __builtin_cpu_supports("avx512vl")) {
    levels.push_back({"avx512", &compute::avx512::kTable});
  }
#endif
  return levels;
}

const std::vector<Level>& usable_levels() {
  static const std::vector<Level> levels = detect_levels();
  return levels;
}

const Level* find_level(std::string_view name) {
  std::string allowed;
  for (const Level& level : usable_levels()) {
    if (name == level.name) return &level;
    allowed += std::string(allowed.empty() ? "" : ", ") + level.name;
  }
  throw std::invalid_argument("The vector level (SWARMSVM_VECTOR_LEVEL) must be one of " + allowed +
                              " on this CPU; got '" + std::string(name) + "'.");
}

std::atomic<const Level*>& current_level() {
  static std::atomic<const Level*> level = [] {
    const char* name = std::getenv("SWARMSVM_VECTOR_LEVEL");
    return name != nullptr && *name != '\0' ? find_level(name) : &usable_levels().back();
  }();
  return level;
}

}  // namespace

const compute::Table& compute::table() { return *current_level().load()->table; }

std::vector<std::string> vector_levels() {
  std::vector<std::string> names;
  for (const Level& level : usable_levels()) names.emplace_back(level.name);
  return names;
}

std::string vector_level() { return current_level().load()->name; }

void set_vector_level(std::string_view name) { current_level() = find_level(name); }

}  // namespace swarmsvm
