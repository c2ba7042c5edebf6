#include "kernels/packed_columns.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "compute/panels.hpp"

namespace swarmsvm {

template <class Real>
void PackedColumns<Real>::assign(const KernelSpace& space, const Points<Real>& points,
                                 std::span<const Index> chosen) {
  space_ = &space;
  if (space.is_precomputed()) {
    precomputed_columns_.assign(chosen.begin(), chosen.end());
    return;
  }
  const std::size_t width = space.layout().dense;
  Real* const panels = dense_.reserve(compute::panel_size(chosen.size(), width));
  space.passes().split(
      chosen.size(), width, compute::kPanel, [&](std::size_t first, std::size_t end) {
        compute::fill_panels(
            end - first, width, panels + first * width,
            [&](std::size_t c, std::size_t f) { return points.dense(chosen[first + c])[f]; });
      });
  const bool is_sparse = space.layout().has_sparse_part();
  if (is_sparse || space.layout().expands_distances) {
    squares_.assign(compute::padded(chosen.size()), Real{0});
    std::ranges::transform(chosen, squares_.begin(), [&](Index i) { return points.square(i); });
  }
  is_binary_ = points.is_binary() && space.points<Real>().is_binary();
  if (is_binary_) {
    pack_binary(points, chosen);
  } else if (is_sparse) {
    pack_frequent(points, chosen);
    pack_rare(points, chosen);
  }
}

template <class Real>
void PackedColumns<Real>::pack_binary(const Points<Real>& points, std::span<const Index> chosen) {
  using compute::kBinaryWords;
  using compute::kPadding;
  const std::size_t panel = space_->layout().frequent * kBinaryWords;
  const std::size_t size = compute::padded(chosen.size()) / kPadding * panel;
  std::fill_n(binary_.reserve(size), size, 0U);
  for (std::size_t c = 0; c < chosen.size(); ++c) {
    std::uint32_t* const lane = binary_.data() + c / kPadding * panel + c % kBinaryWords;
    const std::uint32_t one = 1U << (c % kPadding / kBinaryWords * 8);
    const auto listed = points.frequent(chosen[c]);
    for (std::size_t k = 0; k < listed.size; ++k) lane[listed.features[k] * kBinaryWords] |= one;
  }
}

template <class Real>
void PackedColumns<Real>::pack_frequent(const Points<Real>& points, std::span<const Index> chosen) {
  using compute::kPanel;
  const std::size_t features = space_->layout().frequent;
  const std::size_t size = compute::panel_size(chosen.size(), features);
  std::fill_n(frequent_.reserve(size), size, Real{0});
  for (std::size_t c = 0; c < chosen.size(); ++c) {
    Real* const lane = frequent_.data() + c / kPanel * kPanel * features + c % kPanel;
    const auto listed = points.frequent(chosen[c]);
    for (std::size_t k = 0; k < listed.size; ++k)
      lane[listed.features[k] * kPanel] = listed.values[k];
  }
}

template <class Real>
void PackedColumns<Real>::pack_rare(const Points<Real>& points, std::span<const Index> chosen) {
  posting_starts_.assign(space_->layout().rare + 2, 0);
  for (const Index i : chosen) {
    const auto rare = points.rare(i);
    for (std::size_t k = 0; k < rare.size; ++k) ++posting_starts_[rare.features[k] + 2];
  }
  // A counting sort, after which entry f + 1 has moved from the start of feature f to its end.
  std::partial_sum(posting_starts_.begin(), posting_starts_.end(), posting_starts_.begin());
  postings_.reserve(posting_starts_.back());
  for (Index c = 0; c < chosen.size(); ++c) {
    const auto rare = points.rare(chosen[c]);
    for (std::size_t k = 0; k < rare.size; ++k) {
      postings_[posting_starts_[rare.features[k] + 1]++] = {c, rare.values[k]};
    }
  }
}

template <class Real>
std::size_t PackedColumns<Real>::good_width(const KernelSpace& space) {
  constexpr std::size_t level_2_bytes = std::size_t{128} << 10;
  const Layout& layout = space.layout();
  const std::size_t fitting =
      level_2_bytes /
      ((layout.dense + 1) * sizeof(Real) + layout.frequent * (layout.is_binary ? 1 : sizeof(Real)));
  // Each rare value of a source costs a search per call, which only a wide call repays.
  const auto repaying = static_cast<std::size_t>(64 * layout.rare_per_point);
  return compute::padded(std::max({std::min<std::size_t>(fitting, 512),
                                   std::min<std::size_t>(repaying, 4096), std::size_t{64}}));
}

template <class Real>
void PackedColumns<Real>::add_rare_products(compute::SparseRow<Real> source, std::size_t first,
                                            std::size_t columns, Real* out) const {
  for (std::size_t k = 0; k < source.size; ++k) {
    const Posting* posting = postings_.data() + posting_starts_[source.features[k]];
    const Posting* const end = postings_.data() + posting_starts_[source.features[k] + 1];
    if (first > 0) posting = std::ranges::lower_bound(posting, end, first, {}, &Posting::column);
    const Real value = source.values[k];
    for (; posting != end && posting->column < first + columns; ++posting) {
      out[posting->column - first] += value * posting->value;
    }
  }
}

/// For a query that has other values than 0 and 1 where the columns have only those.
template <class Real>
void PackedColumns<Real>::fill_dots_with_bytes(compute::SparseRow<Real> source, std::size_t first,
                                               std::size_t columns, Real* out) const {
  using compute::kBinaryWords;
  using compute::kPadding;
  const std::size_t panel = space_->layout().frequent * kBinaryWords;
  std::fill_n(out, compute::padded(columns), Real{0});
  for (std::size_t c = 0; c < columns; ++c) {
    const std::uint32_t* const lane =
        binary_.data() + (first + c) / kPadding * panel + c % kBinaryWords;
    for (std::size_t k = 0; k < source.size; ++k) {
      const auto bit =
          lane[source.features[k] * kBinaryWords] >> (c % kPadding / kBinaryWords * 8) & 1;
      out[c] += source.values[k] * static_cast<Real>(bit);
    }
    out[c] *= static_cast<Real>(space_->layout().frequent_weight());
  }
}

template <class Real>
void PackedColumns<Real>::fill_sparse_dots(const Points<Real>& sources, std::span<const Index> rows,
                                           std::size_t first, std::size_t columns,
                                           Real* const* out) const {
  const auto& routines = compute::routines<Real>();
  const std::size_t features = space_->layout().frequent;
  const auto weight = static_cast<Real>(space_->layout().frequent_weight());
  std::array<compute::SparseRow<Real>, kMaxRows> listed;  // NOLINT(*-member-init): written first
  std::ranges::transform(rows, listed.begin(), [&](Index i) { return sources.frequent(i); });
  if (is_binary_ && !sources.is_binary()) {
    for (std::size_t r = 0; r < rows.size(); ++r)
      fill_dots_with_bytes(listed[r], first, columns, out[r]);
    return;
  }
  if (is_binary_) {
    const std::uint32_t* const panels =
        binary_.data() + first / compute::kPadding * features * compute::kBinaryWords;
    routines.binary_dots(listed.data(), rows.size(), {panels, features, columns}, weight, out);
    return;
  }
  routines.sparse_dots(listed.data(), rows.size(),
                       {frequent_.data() + first * features, features, columns}, weight, out);
  for (std::size_t r = 0; r < rows.size(); ++r)
    add_rare_products(sources.rare(rows[r]), first, columns, out[r]);
}

template <class Real>
void PackedColumns<Real>::fill(const Points<Real>& sources, std::span<const Index> rows,
                               std::size_t first, std::size_t columns, Real* const* out) const {
  if (space_->is_precomputed()) {
    for (std::size_t r = 0; r < rows.size(); ++r) {
      const auto values = space_->data().row(rows[r]).values;
      std::ranges::transform(std::span(precomputed_columns_).subspan(first, columns), out[r],
                             [&](Index c) { return static_cast<Real>(values[c]); });
      std::fill(out[r] + columns, out[r] + compute::padded(columns), Real{0});
    }
    return;
  }
  const auto& routines = compute::routines<Real>();
  const Layout& layout = space_->layout();
  std::array<const Real*, kMaxRows> dense;  // NOLINT(*-member-init): written first
  std::ranges::transform(rows, dense.begin(), [&](Index i) { return sources.dense(i); });
  compute::Panels<Real> panels{dense_.data() + first * layout.dense, layout.dense, columns};
  bool has_dots = layout.has_sparse_part();
  if (has_dots) fill_sparse_dots(sources, rows, first, columns, out);
  if (layout.expands_distances) {
    routines.tile({compute::Formula::dot, 1, 0}, dense.data(), rows.size(), panels, has_dots, out);
    panels.features = 0;
    has_dots = true;
  }
  const compute::Formula formula = space_->formula().formula;
  if (has_dots &&
      (formula == compute::Formula::gaussian || formula == compute::Formula::squared_distance)) {
    for (std::size_t r = 0; r < rows.size(); ++r) {
      routines.dots_to_distances(sources.square(rows[r]), &squares_[first], columns, out[r]);
    }
  }
  routines.tile(space_->formula(), dense.data(), rows.size(), panels, has_dots, out);
}

template class PackedColumns<float>;
template class PackedColumns<double>;

}  // namespace swarmsvm
