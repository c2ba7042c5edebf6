// The rows of one pair of classes after the map phi, in the form that is cheapest to solve in.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "kernels/packed_columns.hpp"
#include "linalg/matrix.hpp"
#include "linalg/row_span.hpp"
#include "swarmsvm/twin.hpp"

namespace swarmsvm::twin {

enum class Form : std::uint8_t {
  /// Few coordinates: a plane has a weight on each, and their scatter matrix is factored.
  tall,
  /// Few rows: a plane is a weighted sum of them, and the matrix of their products is factored.
  wide,
  /// Many of both, and sparse: a plane is a weighted sum of rows, and nothing is factored.
  sparse,
};

/// What all pairs of a fit share.
class Source {
 public:
  /// Keeps a view of x. The options' kernel has its gamma. `largest_pair` counts rows.
  void assign(const DataView& x, const TwinOptions& options, std::size_t largest_pair,
              Passes passes = {});

  [[nodiscard]] const DataView& data() const { return x_; }
  [[nodiscard]] const KernelSpace& space() const { return space_; }
  [[nodiscard]] bool is_linear() const { return is_linear_; }
  [[nodiscard]] Form linear_form() const { return linear_form_; }

  /// Whether planes end as weights on the features, and not on rows.
  [[nodiscard]] bool weighs_features() const {
    return is_linear_ && (linear_form_ == Form::tall || !x_.is_sparse());
  }

  /// Whether the products of a linear kernel are taken about the mean, which saves digits.
  [[nodiscard]] bool is_centered() const { return is_centered_; }

 private:
  DataView x_;
  KernelSpace space_;
  bool is_linear_ = false;
  bool is_centered_ = false;
  Form linear_form_ = Form::tall;
};

/// A bound on the memory of fitting a pair of this many rows.
[[nodiscard]] double pair_bytes(const DataView& x, const TwinOptions& options, std::size_t rows);

/// x -> weights'phi(x) + bias.
struct Plane {
  std::vector<double> weights;
  double bias = 0;
  /// Of the weight vector over phi.
  double length = 0;
};

class MappedRows {
 public:
  /// `source` must outlive this. `costs` has a weight for each row of the source. The map will be
  /// accurate enough for penalties up to `largest_c`.
  void assign(const Source& source, std::span<const Index> positives,
              std::span<const Index> negatives, std::span<const double> costs,
              const TwinOptions& options, double largest_c, Run& run);

  [[nodiscard]] Form form() const { return form_; }
  [[nodiscard]] std::size_t size() const { return rows_.size(); }
  /// The positive rows come first.
  [[nodiscard]] std::size_t positives() const { return positives_; }
  [[nodiscard]] std::span<const double> costs() const { return costs_; }
  [[nodiscard]] DataView::Row data_row(std::size_t i) const {
    return source_->data().row(rows_[i]);
  }
  [[nodiscard]] std::size_t features() const { return source_->data().columns(); }
  /// The rows of the source that finished planes have weights on, unless it weighs features.
  [[nodiscard]] std::span<const Index> basis() const { return basis_; }
  [[nodiscard]] double bytes() const;

  /// In the tall form, the coordinates of a row.
  [[nodiscard]] std::size_t width() const;
  /// In the tall form, writes rows from `first` on to the first width() columns of `out`.
  void fill(std::size_t first, const linalg::Block& out) const;

  /// In the wide form, the products of all rows.
  [[nodiscard]] const linalg::Block& gram() const { return gram_; }
  /// In the wide and sparse forms, each row's product with a weighted sum of rows.
  [[nodiscard]] std::vector<double> products_with(std::span<const double> weights) const;

  /// Frees what only new halves and products_with need.
  void drop_gram() { gram_ = {}; }

  /// Turns a plane of the form into one over the basis or the features.
  [[nodiscard]] Plane finish(Plane plane) const;

  /// Rows by basis: the kernel values of some rows of the source.
  [[nodiscard]] linalg::Matrix kernel_values(std::span<const Index> rows, Run& run) const;

 private:
  void draw_basis(std::size_t count, std::uint64_t seed);
  void fill_kernel(std::span<const Index> rows, const linalg::Block& out) const;
  void fill_square(const linalg::Block& out, Run& run) const;
  [[nodiscard]] std::vector<double> sum_rows(std::span<const double> weights) const;

  const Source* source_ = nullptr;
  Form form_ = Form::tall;
  std::vector<Index> rows_;
  std::size_t positives_ = 0;
  std::vector<double> costs_;
  std::vector<Index> basis_;
  PackedColumns<double> packed_basis_;
  linalg::Matrix kernel_;  ///< With a full basis.
  linalg::RowSpan span_;   ///< Of those rows, in the tall form.
  linalg::Matrix gram_;
};

}  // namespace swarmsvm::twin
