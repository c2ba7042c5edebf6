// Data rows in the coordinates that the kernel tiles work in.
#pragma once

#include <cstddef>
#include <mutex>
#include <span>
#include <tuple>
#include <vector>

#include "compute/routines.hpp"
#include "runtime/buffer.hpp"
#include "swarmsvm/kernel.hpp"
#include "swarmsvm/matrix.hpp"

namespace swarmsvm {

/// Throws std::invalid_argument for a parameter out of range.
void check_kernel(const Kernel& kernel);

/// The kernel with its gamma rule applied, for data of this width and overall variance.
[[nodiscard]] Kernel resolve_gamma(Kernel kernel, std::size_t features, double variance);

/// Maps a row x to the point (x - center) * factor. The factor absorbs gamma. The RBF and linear
/// kernels are centred, so that an offset in the data costs no digits: the first does not change,
/// and under the SVM's equality constraint the second changes only the bias.
class KernelSpace {
 public:
  /// Keeps a view of `x`. Throws std::invalid_argument if kernel values would overflow.
  void assign(MatrixView x, const Kernel& kernel);

  [[nodiscard]] const compute::TileFormula& formula() const { return formula_; }
  [[nodiscard]] std::size_t size() const { return x_.rows; }
  [[nodiscard]] std::size_t features() const { return x_.columns; }
  [[nodiscard]] std::span<const double> center() const { return center_; }

  /// k(x_i, x_i).
  [[nodiscard]] double diagonal(Index i) const { return diagonal_[i]; }

  /// Bounds the kernel: |k(x_i, x_j)|^2 <= magnitude(i) * magnitude(j).
  [[nodiscard]] double magnitude(Index i) const { return magnitude_[i]; }

  /// Whether float32 has the range for this kernel. Its precision is a separate question.
  [[nodiscard]] bool fits_float32() const;

  /// The typical error of a sum of weights[j] * k(x, x_rows[j]) whose kernel values are rounded to
  /// Real. `norm` is the length of that sum in the kernel's feature space.
  template <class Real>
  [[nodiscard]] double rounding_error(std::span<const Index> rows, std::span<const double> weights,
                                      double norm) const;

  /// All points, row-major. They are converted on first use; any thread may call this.
  template <class Real>
  [[nodiscard]] const Real* points() const;

  /// Writes the chosen points in panels.
  template <class Real>
  void pack(std::span<const Index> rows, Buffer<Real>& panels) const;

  /// Writes the points of other data in panels.
  template <class Real>
  void pack(MatrixView other, Buffer<Real>& panels) const;

 private:
  template <class Real>
  struct Converted {
    Buffer<Real> values;
    bool is_ready = false;
  };

  void measure(const Kernel& kernel);

  MatrixView x_;
  compute::TileFormula formula_{};
  std::vector<double> center_;
  double factor_ = 1;
  double radius_ = 0;  ///< The largest coordinate.
  double largest_magnitude_ = 0;
  std::vector<double> diagonal_;
  std::vector<double> magnitude_;
  mutable std::mutex mutex_;
  mutable std::tuple<Converted<float>, Converted<double>> converted_;
};

}  // namespace swarmsvm
