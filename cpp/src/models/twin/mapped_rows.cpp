#include "models/twin/mapped_rows.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>

#include "data/eigen_views.hpp"
#include "data/rows.hpp"
#include "linalg/products.hpp"
#include "models/linear_machines.hpp"
#include "runtime/random.hpp"

namespace swarmsvm::twin {
namespace {

using linalg::Block;

/// A reduced basis has this many rows, or as many as keep the mapped rows to kMaxMappedValues.
constexpr std::size_t kReducedBasis = 1000;
constexpr std::size_t kLeastReducedBasis = 100;
constexpr std::size_t kMaxMappedValues = 100'000'000;

/// Past this share of the rows, the wide form is quicker than the tall one in the rows' span.
constexpr double kMaxRankShare = 0.42;
constexpr std::size_t kMinRowsToCompress = 150;

/// Sparse data is worth a dense factorisation up to these sizes.
constexpr std::size_t kMaxSparseRows = 2500;
constexpr std::size_t kMaxSparseFeatures = 128;
constexpr double kMaxSparseWork = 1e10;

Form form_for(const DataView& x, std::size_t rows) {
  const auto features = static_cast<double>(x.columns());
  if (x.columns() > rows)
    return !x.is_sparse() || rows <= kMaxSparseRows ? Form::wide : Form::sparse;
  const bool is_affordable = !x.is_sparse() || x.columns() <= kMaxSparseFeatures ||
                             4 * x.values().size() > x.rows() * x.columns() ||
                             static_cast<double>(rows) * features * features <= kMaxSparseWork;
  return is_affordable ? Form::tall : Form::sparse;
}

std::size_t basis_size(const TwinOptions& options, std::size_t rows) {
  if (options.basis_size > 0) return std::min(options.basis_size, rows);
  if (rows <= TwinOptions::kMaxFullBasis) return rows;
  return std::clamp(kMaxMappedValues / rows, kLeastReducedBasis, kReducedBasis);
}

}  // namespace

void Source::assign(const DataView& x, const TwinOptions& options, std::size_t largest_pair,
                    Passes passes) {
  x_ = x;
  is_linear_ = options.kernel.type == KernelType::linear;
  linear_form_ = form_for(x, largest_pair);
  is_centered_ = is_linear_ && linear_form_ == Form::wide && !x.is_sparse() &&
                 options.family == TwinFamily::projections;
  if (is_linear_ && linear_form_ != Form::wide) return;
  space_.assign(x, is_linear_ && !is_centered_ ? kPlainDot : options.kernel, passes);
}

double pair_bytes(const DataView& x, const TwinOptions& options, std::size_t rows) {
  const bool is_linear = options.kernel.type == KernelType::linear;
  const auto m = static_cast<double>(rows);
  const auto d = static_cast<double>(is_linear ? x.columns() : basis_size(options, rows));
  const double vectors = (m + d) * (200 + 64 * static_cast<double>(options.directions));
  if (is_linear && form_for(x, rows) == Form::sparse) return vectors;
  const double copies = options.directions > 1 ? 2 : 1;
  return vectors + sizeof(double) * copies * (d >= m ? 5.5 * m * m : (m + 6 * d + 2048) * (d + 8));
}

void MappedRows::assign(const Source& source, std::span<const Index> positives,
                        std::span<const Index> negatives, std::span<const double> costs,
                        const TwinOptions& options, double largest_c, Run& run) {
  source_ = &source;
  positives_ = positives.size();
  rows_.assign(positives.begin(), positives.end());
  rows_.insert(rows_.end(), negatives.begin(), negatives.end());
  costs_.resize(size());
  std::ranges::transform(rows_, costs_.begin(), [&](Index i) { return costs[i]; });
  form_ = source.is_linear() ? source.linear_form() : Form::tall;
  if (source.is_linear() && form_ == Form::tall) return;
  draw_basis(source.is_linear() ? size() : basis_size(options, size()), options.seed);
  if (form_ == Form::sparse) return;
  packed_basis_.assign(source.space(), source.space().points<double>(), basis_);
  if (basis_.size() < size()) return;
  if (source.is_linear()) {
    gram_.resize(size(), size());
    fill_square(gram_, run);
    return;
  }

  kernel_.resize(size(), size());
  fill_square(kernel_, run);
  // A row's part outside the span moves a plane's values by about its squared length times
  // |multipliers| / ridge, and the multipliers are at most C times the costs. That bound is
  // loose, hence the factor 6.
  const double multipliers = std::max(largest_c, 1.0) * std::sqrt(as_array(costs_).square().sum());
  const double residual = 6 * options.tolerance * std::ranges::min(options.ridge) / multipliers;
  const auto most = static_cast<std::size_t>(kMaxRankShare * static_cast<double>(size()));
  if (size() >= kMinRowsToCompress && span_.assign(kernel_, residual, most, run)) return;
  span_ = {};
  form_ = Form::wide;
  gram_.resize(size(), size());
  multiply(gram_, kernel_, kernel_, {.transposes_right = true, .is_symmetric = true}, run);
  mirror_lower(gram_, run);
}

/// Each class has its share. Its rows are drawn in one order for all pairs, which so share most of
/// their kernel values in a prediction.
void MappedRows::draw_basis(std::size_t count, std::uint64_t seed) {
  basis_ = rows_;
  if (count == size()) return;
  const std::size_t share = std::clamp<std::size_t>((count * positives_ + size() / 2) / size(), 1,
                                                    std::max<std::size_t>(count - 1, 1));
  basis_.clear();
  const auto draw = [&](std::span<const Index> from, std::size_t wanted) {
    std::vector<Index> rows(from.begin(), from.end());
    Random(seed).shuffle(rows);
    rows.resize(wanted);
    std::ranges::sort(rows);
    basis_.insert(basis_.end(), rows.begin(), rows.end());
  };
  draw(std::span(rows_).first(positives_), share);
  draw(std::span(rows_).subspan(positives_), count - share);
}

void MappedRows::fill_kernel(std::span<const Index> rows, const Block& out) const {
  const KernelSpace& space = source_->space();
  const Points<double>& points = space.points<double>();
  const std::size_t group = PackedColumns<double>::good_height(space);
  // The tiles may write a whole padded row, which `out` has no room for.
  const std::size_t width = PackedColumns<double>::good_width(space);
  const linalg::Matrix scratch(group, width);
  std::array<double*, PackedColumns<double>::kMaxRows> targets{};
  for (std::size_t r = 0; r < group; ++r) targets[r] = scratch.row(r).data();
  for (std::size_t c = 0; c < out.columns; c += width) {
    const std::size_t columns = std::min(width, out.columns - c);
    for (std::size_t first = 0; first < rows.size(); first += group) {
      const std::size_t count = std::min(group, rows.size() - first);
      packed_basis_.fill(points, rows.subspan(first, count), c, columns, targets.data());
      for (std::size_t r = 0; r < count; ++r) std::copy_n(targets[r], columns, &out(first + r, c));
    }
  }
}

void MappedRows::fill_square(const Block& out, Run& run) const {
  const std::size_t band = size() < 256 ? 16 : 64;
  const std::size_t bands = (size() + band - 1) / band;
  run.brief_for(bands, run.threads(), [&](std::size_t item, std::size_t /*worker*/) {
    const std::size_t first = (bands - 1 - item) * band;
    const std::size_t count = std::min(band, size() - first);
    fill_kernel(std::span(rows_).subspan(first, count), out.part(first, 0, count, first + count));
  });
  mirror_lower(out, run);
}

linalg::Matrix MappedRows::kernel_values(std::span<const Index> rows, Run& run) const {
  constexpr std::size_t band = 256;
  linalg::Matrix values(rows.size(), basis_.size());
  run.parallel_for((rows.size() + band - 1) / band, [&](std::size_t item, std::size_t /*worker*/) {
    const std::size_t count = std::min(band, rows.size() - item * band);
    fill_kernel(rows.subspan(item * band, count), values.some_rows(item * band, count));
  });
  return values;
}

double MappedRows::bytes() const {
  return kernel_.bytes() + gram_.bytes() + span_.coordinates().bytes() +
         static_cast<double>(sizeof(double) * (2 * size() + basis_.size() * features()));
}

std::size_t MappedRows::width() const {
  if (source_->is_linear()) return features();
  return kernel_.rows > 0 ? span_.coordinates().columns : basis_.size();
}

void MappedRows::fill(std::size_t first, const Block& out) const {
  if (!source_->is_linear() && kernel_.rows == 0) {
    fill_kernel(std::span(rows_).subspan(first, out.rows), out.part(0, 0, out.rows, width()));
    return;
  }
  for (std::size_t r = 0; r < out.rows; ++r) {
    const DataView::Row row = source_->is_linear()
                                  ? data_row(first + r)
                                  : DataView::Row{nullptr, span_.coordinates().row(first + r)};
    write_dense(row, out.row(r).first(width()));
  }
}

std::vector<double> MappedRows::sum_rows(std::span<const double> weights) const {
  RowWeights terms;
  terms.assign(size(), [&](Index i) { return rows_[i]; }, [&](Index i) { return weights[i]; });
  return weight_vector(source_->data(), terms, source_->is_centered());
}

std::vector<double> MappedRows::products_with(std::span<const double> weights) const {
  if (form_ == Form::wide) return transposed_times(gram_, weights);
  const std::vector<double> sum = sum_rows(weights);
  std::vector<double> products(size());
  for (std::size_t i = 0; i < size(); ++i) products[i] = dot(data_row(i), sum);
  return products;
}

Plane MappedRows::finish(Plane plane) const {
  if (kernel_.rows > 0) {
    if (form_ == Form::tall) plane.weights = span_.row_weights(plane.weights);
    plane.weights = transposed_times(kernel_, plane.weights);
  } else if (form_ == Form::wide && source_->weighs_features()) {
    plane.weights = sum_rows(plane.weights);
    if (source_->is_centered()) {
      plane.bias -= (as_array(plane.weights) * as_array(source_->space().layout().center)).sum();
    }
  }
  return plane;
}

}  // namespace swarmsvm::twin
