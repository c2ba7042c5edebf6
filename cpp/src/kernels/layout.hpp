// How the features of a data set are stored for the kernel tiles.
#pragma once

#include <cstddef>
#include <limits>
#include <span>
#include <vector>

#include "compute/routines.hpp"
#include "runtime/buffer.hpp"
#include "runtime/passes.hpp"
#include "swarmsvm/matrix.hpp"

namespace swarmsvm {

/// A row x becomes the point (x - center) * factor, whose features fall in three groups:
///
///     dense      set in most points; every point holds them
///     frequent   a source lists those it has, and a block's columns hold them all
///     rare       both sides list them, and only matching pairs cost time
///
/// So the work follows the values that differ from their column's usual one, whether the data came
/// as a sparse matrix or as a dense one of indicators or pixels.
struct Layout {
  static constexpr Index kUnused = std::numeric_limits<Index>::max();

  std::vector<double> center;
  double factor = 1;
  /// By feature: its position among the dense, then the frequent, then the rare ones. Empty if all
  /// are dense.
  std::vector<Index> slots;
  /// The feature in each dense slot, unless all are dense.
  std::vector<Index> dense_features;
  std::size_t dense = 0;
  std::size_t frequent = 0;
  std::size_t rare = 0;
  /// Whether a feature that is not dense has a center other than zero.
  bool centers_sparse_features = false;
  /// Whether the frequent features were all seen to be 0 or 1. They then keep those values, and the
  /// factor goes on their dot products.
  bool is_binary = false;
  /// Whether dense distances, too, come from |x|^2 + |z|^2 - 2x'z, in half the operations.
  bool expands_distances = false;
  /// The mean number of frequent and of rare values in a point.
  double frequent_per_point = 0;
  double rare_per_point = 0;

  [[nodiscard]] bool has_sparse_part() const { return !slots.empty(); }

  [[nodiscard]] double frequent_weight() const { return is_binary ? factor * factor : 1; }

  /// The time to compare two points, in dense features.
  [[nodiscard]] double cost() const {
    return static_cast<double>(dense) + (is_binary ? 0.7 : 1.5) * frequent_per_point +
           2 * rare_per_point + (has_sparse_part() ? 4 : 0);
  }

  /// With `centers`, the kernel must not depend on the origin.
  void assign(const DataView& x, double scale, bool centers, compute::Formula formula,
              Passes passes = {});
};

/// Rows in a layout.
template <class Real>
class Points {
 public:
  void assign(const Layout& layout, const DataView& x, std::size_t first, std::size_t count,
              Passes passes = {});

  void assign(const Layout& layout, const DataView& x, std::span<const Index> rows);

  /// Becomes one point: a weighted sum of other points, added up in float64.
  void assign_sum(const Layout& layout, const Points& others, std::span<const Index> points,
                  std::span<const double> weights);

  [[nodiscard]] const Real* dense(std::size_t i) const { return dense_.data() + i * width_; }
  [[nodiscard]] compute::SparseRow<Real> frequent(std::size_t i) const { return frequent_.row(i); }
  [[nodiscard]] compute::SparseRow<Real> rare(std::size_t i) const { return rare_.row(i); }

  /// The squared length of the part whose distances come from dot products.
  [[nodiscard]] Real square(std::size_t i) const { return squares_[i]; }

  /// How many values the point lists.
  [[nodiscard]] std::size_t terms(std::size_t i) const {
    return rare_.starts.size() > 1 ? frequent(i).size + rare(i).size : 0;
  }

  /// Whether the layout is binary, and every point fits compute's binary_dots.
  [[nodiscard]] bool is_binary() const { return is_binary_; }

 private:
  struct Lists {
    std::vector<std::size_t> starts;
    std::vector<Index> slots;
    std::vector<Real> values;

    [[nodiscard]] compute::SparseRow<Real> row(std::size_t i) const {
      return {slots.data() + starts[i], values.data() + starts[i], starts[i + 1] - starts[i]};
    }
  };

  void reset(const Layout& layout, std::size_t count);
  void add_row(const Layout& layout, const DataView& x, std::size_t row, std::size_t point);
  void add_sparse(const Layout& layout, std::size_t slot, Real value);
  void end_point(const Layout& layout, double unused_square);
  void append(const Layout& layout, DataView::Row row, Real* dense);

  std::size_t width_ = 0;
  Buffer<Real> dense_;
  Lists frequent_;
  Lists rare_;
  std::vector<Real> squares_;
  bool is_binary_ = false;
  std::vector<double> scratch_;
};

}  // namespace swarmsvm
