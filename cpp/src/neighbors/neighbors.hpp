// Exact nearest neighbours.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "kernels/kernel_space.hpp"
#include "runtime/run.hpp"

namespace swarmsvm {

/// Whether this kernel orders neighbours as Euclidean distance does.
[[nodiscard]] inline bool is_euclidean(const Kernel& kernel) {
  return kernel.type == KernelType::rbf || kernel.type == KernelType::linear;
}

/// It is immutable, so threads may share it.
class Neighbors {
 public:
  /// Keeps a view of `points`. The distance is that of the kernel's feature space.
  [[nodiscard]] static std::unique_ptr<Neighbors> make(const DataView& points, const Kernel& kernel,
                                                       Run& run);
  Neighbors(const Neighbors&) = delete;
  Neighbors& operator=(const Neighbors&) = delete;
  virtual ~Neighbors() = default;

  /// For each of these rows of x, its `count` nearest points by float64 distance: the nearest
  /// first, and of equally near ones the lowest.
  [[nodiscard]] virtual std::vector<Index> find(const DataView& x, std::span<const Index> rows,
                                                std::size_t count, Run& run) const = 0;

  /// As CoverTree's.
  [[nodiscard]] virtual std::vector<Index> coarse_to_fine(Run& run) const = 0;

  /// All points, with near ones together; or none.
  [[nodiscard]] virtual std::span<const Index> by_place() const { return {}; }

  /// Of the points: their distances if the kernel is Euclidean, and else the kernel.
  [[nodiscard]] const KernelSpace& space() const { return space_; }

 protected:
  Neighbors() = default;

  KernelSpace space_;
};

[[nodiscard]] std::unique_ptr<Neighbors> make_kernel_scan(const DataView& points,
                                                          const Kernel& kernel);

}  // namespace swarmsvm
