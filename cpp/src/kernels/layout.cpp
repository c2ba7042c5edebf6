#include "kernels/layout.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "compute/dispatch.hpp"
#include "data/eigen_views.hpp"
#include "data/rows.hpp"

namespace swarmsvm {
namespace {

/// The shares of the points above which a feature is dense, and frequent. At each, the two ways to
/// compare points take about the same time.
constexpr double kDenseShare = 0.45;
constexpr double kFrequentShare = 1.0 / 16;

/// Smaller dense matrices are not worth looking into.
constexpr std::size_t kMinColumnsToAnalyse = 16;
constexpr std::size_t kMinRowsToAnalyse = 400;
constexpr std::size_t kSampleRows = 256;

/// What the rows say about one feature.
struct Profile {
  double usual = 0;
  double share = 0;  ///< Of the rows that differ from the usual value.
  bool is_binary = true;
};

/// From evenly spaced rows. The usual value is the majority's, by Boyer and Moore's vote.
std::vector<Profile> profile_dense(const DataView& x, bool centers) {
  std::vector<Profile> profiles(x.columns());
  const std::size_t stride = x.rows() / kSampleRows + 1;
  const auto visit = [&](auto action) {
    for (std::size_t i = 0; i < x.rows(); i += stride) {
      const auto values = x.row(i).values;
      for (std::size_t f = 0; f < values.size(); ++f) action(profiles[f], values[f]);
    }
  };
  if (centers) {
    visit([](Profile& p, double value) {
      p.usual = p.share == 0 ? value : p.usual;
      p.share += p.usual == value ? 1 : -1;
    });
  }
  for (Profile& p : profiles) p.share = 1e-9;  // Rows outside the sample may differ.
  const double unit = static_cast<double>(stride) / static_cast<double>(x.rows());
  visit([unit](Profile& p, double value) {
    p.share += value != p.usual ? unit : 0;
    p.is_binary &= value * (1 - value) == 0;
  });
  return profiles;
}

std::vector<Profile> profile_sparse(const DataView& x) {
  std::vector<Profile> profiles(x.columns());
  const auto& [starts, indices, values, columns] = x.sparse();
  for (std::size_t k = 0; k < values.size(); ++k) {
    profiles[indices[k]].share += 1 / static_cast<double>(x.rows());
    profiles[indices[k]].is_binary &= values[k] * (1 - values[k]) == 0;
  }
  return profiles;
}

/// If nearly all the sparse features are 0 or 1, and not too sparse for a byte each, makes those
/// frequent and the others dense. Returns the mean number of ones in a row, or else 0.
double group_binary_features(std::span<Profile> profiles) {
  double binary = 0;
  double ones = 0;
  double other_sparse = 0;
  for (const Profile& p : profiles) {
    if (p.share == 0) continue;
    binary += p.is_binary ? 1 : 0;
    ones += p.is_binary ? std::abs(p.usual - p.share) : 0;
    other_sparse += !p.is_binary && p.share <= kDenseShare ? 1 : 0;
  }
  if (binary < 8 || other_sparse > 4 || binary > 64 * ones || ones > 150) return 0;
  for (Profile& p : profiles) {
    if (p.share > 0) p = {.usual = 0, .share = p.is_binary ? kDenseShare : 1};
  }
  return ones;
}

/// Makes the sparse features of a dense matrix dense where |x|^2 + |z|^2 - 2x'z would cancel: where
/// their values are large and varied. Equal values, as of indicators, cancel exactly.
void densify_large_features(const DataView& x, double factor, std::span<Profile> profiles) {
  constexpr double largest_mean_square = 8;
  std::vector<double> seen(x.columns());
  std::vector<double> squares(x.columns());
  std::vector<bool> varies(x.columns());
  const std::size_t stride = x.rows() / kSampleRows + 1;
  for (std::size_t i = 0; i < x.rows(); i += stride) {
    for (std::size_t f = 0; f < x.columns(); ++f) {
      const double value = (x.row(i).values[f] - profiles[f].usual) * factor;
      if (value == 0 || profiles[f].share > kDenseShare) continue;
      if (seen[f] != 0 && seen[f] != value) varies[f] = true;
      seen[f] = value;
      squares[f] += value * value * static_cast<double>(stride) / static_cast<double>(x.rows());
    }
  }
  double total = 0;
  for (std::size_t f = 0; f < x.columns(); ++f) total += varies[f] ? squares[f] : 0;
  for (std::size_t f = 0; f < x.columns() && total > largest_mean_square; ++f) {
    if (varies[f]) profiles[f].share = 1;
  }
}

void assign_slots(std::span<const Profile> profiles, Layout& layout) {
  layout.slots.assign(profiles.size(), Layout::kUnused);
  layout.dense_features.clear();
  Index next = 0;
  const auto take = [&](double above, double& per_point) {
    const Index first = next;
    per_point = 0;
    for (Index f = 0; f < profiles.size(); ++f) {
      if (layout.slots[f] != Layout::kUnused || profiles[f].share <= above) continue;
      layout.slots[f] = next++;
      per_point += profiles[f].share;
      if (above == kDenseShare) layout.dense_features.push_back(f);
    }
    return next - first;
  };
  double dense_per_point = 0;
  layout.dense = take(kDenseShare, dense_per_point);
  layout.frequent = take(kFrequentShare, layout.frequent_per_point);
  layout.rare = take(0, layout.rare_per_point);
}

void add_means(const DataView& x, std::span<double> means, Passes passes) {
  const double share = 1 / static_cast<double>(x.rows());
  if (x.is_sparse()) {
    for (std::size_t i = 0; i < x.rows(); ++i) add_scaled(x.row(i), share, means);
    return;
  }
  // By columns, so that no sum depends on the threads.
  passes.split(x.columns(), x.rows(), 512, [&](std::size_t first, std::size_t end) {
    for (std::size_t i = 0; i < x.rows(); ++i) {
      as_array(means.subspan(first, end - first)) +=
          share * as_array(x.row(i).values.subspan(first, end - first));
    }
  });
}

/// In float64, by independent lanes that the compiler makes vectors of.
template <class Real>
double sum_of_squares(std::span<const Real> values) {
  std::array<double, 8> sums{};
  std::size_t k = 0;
  for (; k + sums.size() <= values.size(); k += sums.size()) {
    for (std::size_t lane = 0; lane < sums.size(); ++lane)
      sums[lane] += double{values[k + lane]} * values[k + lane];
  }
  for (; k < values.size(); ++k) sums[0] += double{values[k]} * values[k];
  return std::reduce(sums.begin(), sums.end());
}

}  // namespace

void Layout::assign(const DataView& x, double scale, bool centers, compute::Formula formula,
                    Passes passes) {
  factor = scale;
  slots.clear();
  std::vector<Profile> profiles;
  if (x.is_sparse()) {
    profiles = profile_sparse(x);
  } else if (x.columns() >= kMinColumnsToAnalyse && x.rows() >= kMinRowsToAnalyse) {
    profiles = profile_dense(x, centers);
    if (formula == compute::Formula::gaussian) densify_large_features(x, factor, profiles);
  }
  // A linear kernel compares points with weight vectors, which are not binary.
  const double ones = formula == compute::Formula::dot ? 0 : group_binary_features(profiles);
  is_binary = ones > 0;
  expands_distances = false;
  if (!profiles.empty()) assign_slots(profiles, *this);
  if (is_binary) frequent_per_point = ones;
  // The lists have overheads, so a dense matrix keeps them only for a clear gain.
  if (!x.is_sparse() &&
      (profiles.empty() || cost() > (is_binary ? 0.8 : 0.7) * static_cast<double>(x.columns()))) {
    slots.clear();
    is_binary = false;
    dense = x.columns();
    frequent = rare = 0;
    frequent_per_point = rare_per_point = 0;
  }

  center.assign(x.columns(), 0.0);
  if (centers) add_means(x, center, passes);
  centers_sparse_features = false;
  for (std::size_t f = 0; f < slots.size(); ++f) {
    if (slots[f] < dense) continue;
    center[f] = profiles[f].usual;
    centers_sparse_features = centers_sparse_features || center[f] != 0;
  }
}

template <class Real>
void Points<Real>::reset(const Layout& layout, std::size_t count) {
  width_ = layout.dense;
  dense_.reserve(count * width_);
  for (Lists* lists : {&frequent_, &rare_}) {
    lists->starts.assign(1, 0);
    lists->slots.clear();
    lists->values.clear();
  }
  squares_.assign(layout.expands_distances && !layout.has_sparse_part() ? count : 0, 0);
  is_binary_ = layout.is_binary;
}

template <class Real>
void Points<Real>::add_sparse(const Layout& layout, std::size_t slot, Real value) {
  const bool is_frequent = slot < layout.dense + layout.frequent;
  Lists& lists = is_frequent ? frequent_ : rare_;
  lists.slots.push_back(
      static_cast<Index>(slot - layout.dense - (is_frequent ? 0 : layout.frequent)));
  lists.values.push_back(value);
}

template <class Real>
void Points<Real>::end_point(const Layout& layout, double unused_square) {
  // Rounded as the tiles round a point's product with itself, so that its own distance is zero.
  frequent_.starts.push_back(frequent_.slots.size());
  rare_.starts.push_back(rare_.slots.size());
  const std::size_t point = squares_.size();
  const auto listed = frequent_.row(point);
  is_binary_ =
      is_binary_ && listed.size <= 255 &&
      std::all_of(listed.values, listed.values + listed.size, [](Real v) { return v == 1; });
  Real square = static_cast<Real>(layout.frequent_weight()) *
                compute::routines<Real>().sum_of_squares(listed.values, listed.size);
  const auto scattered = rare_.row(point);
  for (std::size_t k = 0; k < scattered.size; ++k)
    square += scattered.values[k] * scattered.values[k];
  squares_.push_back(square + static_cast<Real>(unused_square));
}

template <class Real>
void Points<Real>::append(const Layout& layout, DataView::Row row, Real* dense) {
  const bool omits_zeros = row.values.size() < layout.center.size();
  for (std::size_t slot = 0; omits_zeros && slot < width_; ++slot) {
    dense[slot] = static_cast<Real>(-layout.center[layout.dense_features[slot]] * layout.factor);
  }
  double unused_square = 0;
  for (std::size_t k = 0; k < row.values.size(); ++k) {
    const std::size_t f = row.column(k);
    const double value = (row.values[k] - layout.center[f]) * layout.factor;
    const Index slot = layout.slots[f];
    if (slot < width_) {
      dense[slot] = static_cast<Real>(value);
    } else if (slot == Layout::kUnused) {
      unused_square += value * value;
    } else if (value != 0) {
      add_sparse(layout, slot, static_cast<Real>(layout.is_binary ? row.values[k] : value));
    }
  }
  end_point(layout, unused_square);
}

template <class Real>
void Points<Real>::add_row(const Layout& layout, const DataView& x, std::size_t row,
                           std::size_t point) {
  DataView::Row values = x.row(row);
  if (x.is_sparse() && (!layout.has_sparse_part() || layout.centers_sparse_features)) {
    scratch_.resize(x.columns());
    write_dense(values, scratch_);
    values = {nullptr, scratch_};
  }
  const std::span dense(dense_.data() + point * width_, width_);
  if (layout.has_sparse_part()) {
    append(layout, values, dense.data());
  } else {
    std::ranges::transform(values.values, layout.center, dense.begin(),
                           [factor = layout.factor](double value, double center) {
                             return static_cast<Real>((value - center) * factor);
                           });
  }
  if (!layout.expands_distances) return;
  squares_[point] = static_cast<Real>(squares_[point] + sum_of_squares<Real>(dense));
}

template <class Real>
void Points<Real>::assign(const Layout& layout, const DataView& x, std::size_t first,
                          std::size_t count, Passes passes) {
  reset(layout, count);
  // Lists grow in order, and sparse rows share the scratch.
  if (layout.has_sparse_part() || x.is_sparse()) passes = {};
  passes.split(count, width_, 1, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) add_row(layout, x, first + i, i);
  });
}

template <class Real>
void Points<Real>::assign(const Layout& layout, const DataView& x, std::span<const Index> rows) {
  reset(layout, rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) add_row(layout, x, rows[i], i);
}

template <class Real>
void Points<Real>::assign_sum(const Layout& layout, const Points& others,
                              std::span<const Index> points, std::span<const double> weights) {
  scratch_.assign(layout.dense + layout.frequent + layout.rare, 0.0);
  auto dense_sum = as_array(std::span(scratch_).first(layout.dense));
  for (std::size_t j = 0; j < points.size(); ++j) {
    dense_sum += weights[j] *
                 as_array(std::span(others.dense(points[j]), layout.dense)).template cast<double>();
    if (!layout.has_sparse_part()) continue;
    const auto add = [&](compute::SparseRow<Real> row, std::size_t offset) {
      for (std::size_t k = 0; k < row.size; ++k)
        scratch_[offset + row.features[k]] += weights[j] * row.values[k];
    };
    add(others.frequent(points[j]), layout.dense);
    add(others.rare(points[j]), layout.dense + layout.frequent);
  }
  reset(layout, 1);
  as_array(std::span(dense_.data(), width_)) = dense_sum.template cast<Real>();
  for (std::size_t slot = width_; slot < scratch_.size(); ++slot) {
    if (scratch_[slot] != 0) add_sparse(layout, slot, static_cast<Real>(scratch_[slot]));
  }
  if (layout.has_sparse_part()) end_point(layout, 0);
}

template class Points<float>;
template class Points<double>;

}  // namespace swarmsvm
