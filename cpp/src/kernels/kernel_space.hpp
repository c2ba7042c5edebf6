// A kernel on the rows of a data set.
#pragma once

#include <cstddef>
#include <mutex>
#include <span>
#include <tuple>
#include <vector>

#include "kernels/layout.hpp"
#include "swarmsvm/kernel.hpp"

namespace swarmsvm {

/// Throws std::invalid_argument for a parameter out of range.
void check_kernel(const Kernel& kernel);

/// The kernel with its gamma rule applied, for data of this width and overall variance.
[[nodiscard]] Kernel resolve_gamma(Kernel kernel, std::size_t features, double variance);

/// The same for these training rows.
[[nodiscard]] Kernel resolve_gamma(const Kernel& kernel, const DataView& x);

/// x'z about the data's own origin, which KernelType::linear does not promise.
inline constexpr Kernel kPlainDot{KernelType::polynomial, GammaRule::given, 1.0, 1, 0.0};

/// The layout's factor absorbs gamma. The RBF and linear kernels are centred, so that an offset in
/// the data costs no digits: the first does not change, and where the multipliers sum to zero the
/// second changes only the bias.
class KernelSpace {
 public:
  /// Keeps a view of `x`. Throws std::invalid_argument if kernel values would overflow.
  void assign(const DataView& x, const Kernel& kernel, Passes passes = {});

  /// The same for squared distances, which come out times the square of the layout's factor.
  void assign_distances(const DataView& x);

  [[nodiscard]] const DataView& data() const { return x_; }
  [[nodiscard]] std::size_t size() const { return x_.rows(); }
  [[nodiscard]] Passes passes() const { return passes_; }
  [[nodiscard]] const Layout& layout() const { return layout_; }
  [[nodiscard]] const compute::TileFormula& formula() const { return formula_; }
  [[nodiscard]] bool is_precomputed() const { return is_precomputed_; }
  [[nodiscard]] bool is_linear() const {
    return formula_.formula == compute::Formula::dot && !is_precomputed_;
  }

  /// The time to compute a kernel value, in dense features.
  [[nodiscard]] double cost() const { return layout_.cost() + 10; }

  /// k(x_i, x_i).
  [[nodiscard]] double diagonal(Index i) const { return diagonal_[i]; }

  /// The rounding error of a value in row i is about this many times that of 1.
  [[nodiscard]] double magnitude(Index i) const { return magnitude_[i]; }

  /// Whether float32 has the range for this kernel, and would save time. Its precision is a
  /// separate question.
  [[nodiscard]] bool fits_float32() const;

  /// The typical error of a sum of weights[j] * k(x, x_rows[j]) whose kernel values are rounded to
  /// Real. `norm` is the length of that sum in the kernel's feature space.
  template <class Real>
  [[nodiscard]] double rounding_error(std::span<const Index> rows, std::span<const double> weights,
                                      double norm) const;

  /// Converted on first use; any thread may call this.
  template <class Real>
  [[nodiscard]] const Points<Real>& points() const;

 private:
  template <class Real>
  struct Converted {
    Points<Real> points;
    bool is_ready = false;
  };

  struct Size {
    double square;
    double cancelling_square;  ///< The part of it that a distance loses to cancellation.
    double radius;             ///< Its largest dense coordinate.
  };

  void assign(const DataView& x, const Kernel& kernel, compute::Formula formula, Passes passes);
  [[nodiscard]] Size size_of(std::size_t i, std::span<const double> constants) const;
  void measure(const Kernel& kernel);

  DataView x_;
  Passes passes_;
  Layout layout_;
  compute::TileFormula formula_{};
  bool is_precomputed_ = false;
  double radius_ = 0;  ///< The largest dense coordinate.
  double largest_magnitude_ = 0;
  std::vector<double> diagonal_;
  std::vector<double> magnitude_;
  mutable std::mutex mutex_;
  mutable std::tuple<Converted<float>, Converted<double>> converted_;
};

}  // namespace swarmsvm
