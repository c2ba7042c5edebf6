#include "kernels/kernel_rows.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "compute/dispatch.hpp"
#include "data/row_lists.hpp"

namespace swarmsvm {
namespace {

/// Rows are computed and summed this many at a time, while they are in the L1 cache.
constexpr std::size_t kGroup = 8;
/// Gathering a value costs this much. From main memory, add this for each value that its cache line
/// brings along.
constexpr double kCostToGather = 18;
constexpr double kCostToFetch = 12;
/// In main memory, reading a value costs this much, and writing it to a new page this much more.
constexpr double kCostToRead = 9;
constexpr double kCostToKeep = 40;
/// A block this small stays in the CPU's caches.
constexpr double kSmallBlockBytes = 20e6;
/// Work, in features compared, below which waking other threads costs more than it saves.
constexpr double kMinParallelWork = 400'000;
/// With more columns, a linear kernel sums its rows as one weight vector.
constexpr std::size_t kMaxColumnsForLinearRows = 1024;

/// The routines read whole vectors, so what follows the last column must be finite.
template <class Real>
void clear_padding(Real* row, std::size_t stride) {
  std::fill_n(row + stride - compute::kPadding, compute::kPadding, Real{0});
}

}  // namespace

template <class Real>
void KernelRows<Real>::assign(const KernelSpace& space, std::span<const Index> rows,
                              std::span<const Index> columns, double cache_bytes,
                              const KernelRows* whole) {
  space_ = &space;
  points_ = &space.points<Real>();
  rows_.assign(rows.begin(), rows.end());
  columns_.assign(columns.begin(), columns.end());
  origins_.clear();
  whole_ = whole;
  if (whole != nullptr) {
    rows_in_whole_.resize(rows.size());
    std::ranges::transform(rows, rows_in_whole_.begin(),
                           [&](Index point) { return whole->row_of_point_[point]; });
  }
  reset(cache_bytes);
}

template <class Real>
void KernelRows<Real>::assign_part(const KernelRows& whole, std::span<const Index> rows,
                                   double cache_bytes) {
  space_ = whole.space_;
  points_ = whole.points_;
  rows_.resize(rows.size());
  origins_.resize(rows.size());
  std::ranges::transform(rows, rows_.begin(), [&](Index i) { return whole.rows_[i]; });
  std::ranges::transform(rows, origins_.begin(), [&](Index i) { return whole.origin(i); });
  columns_ = rows_;
  whole_ = space_->cost() >= whole.cost_to_lend(rows.size()) ? &whole : nullptr;
  rows_in_whole_.assign(rows.begin(), rows.end());
  if (whole_ != nullptr && whole.whole_ != nullptr && whole.whole_->is_complete_) {
    for (Index& row : rows_in_whole_) row = whole.rows_in_whole_[row];
    whole_ = whole.whole_;
  }
  reset(cache_bytes);
}

template <class Real>
bool KernelRows<Real>::is_small() const {
  return static_cast<double>(rows_.size() * stride_ * sizeof(Real)) < kSmallBlockBytes;
}

/// Of one value, to a part with that many columns.
template <class Real>
double KernelRows<Real>::cost_to_lend(std::size_t columns) const {
  constexpr double per_line = 64.0 / sizeof(Real);
  const double spacing = static_cast<double>(columns_.size()) / static_cast<double>(columns);
  return kCostToGather + (is_small() ? 0 : kCostToFetch * std::min(spacing, per_line));
}

template <class Real>
void KernelRows<Real>::reset(double cache_bytes) {
  stride_ = compute::padded(std::max<std::size_t>(columns_.size(), 1));
  cache_bytes_ = cache_bytes;
  const bool is_all_lent = whole_ != nullptr && whole_->is_complete_;
  const double cost = is_all_lent ? whole_->cost_to_lend(columns_.size()) : space_->cost();
  const double requests_to_repay = std::ceil(kCostToKeep / std::max(cost - kCostToRead, 1.0));
  cache_.reset(rows_.size(), stride_, cache_bytes,
               is_small() ? 0 : static_cast<std::size_t>(requests_to_repay));
  is_packed_ = is_complete_ = false;
}

template <class Real>
void KernelRows<Real>::pack() {
  if (!is_packed_) packed_.assign(*space_, *points_, columns_);
  is_packed_ = true;
}

template <class Real>
const Real* KernelRows<Real>::lent_row(Index i) const {
  return whole_ != nullptr ? whole_->cache_[rows_in_whole_[i]] : nullptr;
}

template <class Real>
void KernelRows<Real>::borrow(const Real* lent, std::size_t first, std::size_t columns,
                              Real* out) const {
  std::ranges::transform(std::span(rows_in_whole_).subspan(first, columns), out,
                         [lent](Index c) { return lent[c]; });
}

template <class Real>
const Real* KernelRows<Real>::compute_row(Index i) {
  Real* const row = cache_.take(i);
  clear_padding(row, stride_);
  if (const Real* const lent = lent_row(i)) {
    borrow(lent, 0, columns_.size(), row);
  } else {
    pack();
    packed_.fill(*points_, {&rows_[i], 1}, 0, columns_.size(), &row);
  }
  return row;
}

/// Calls work(first column, columns, scratch for kGroup rows) over the block, on threads if it
/// pays.
template <class Real>
template <class Work>
void KernelRows<Real>::for_chunks(double work_per_column, Run& run, Work work) {
  const std::size_t size = columns_.size();
  const bool is_brief = work_per_column * static_cast<double>(size) < kMinParallelWork;
  const std::size_t threads = is_brief ? 1 : run.threads();
  // Equal chunks, and as many for each thread.
  const std::size_t widest = PackedColumns<Real>::good_width(*space_);
  const std::size_t wanted = compute::padded((size + widest - 1) / widest, threads);
  const std::size_t chunk = compute::padded((size + wanted - 1) / wanted);
  const std::size_t room = kGroup * (chunk + compute::kPanel);
  Real* const scratch = scratch_.reserve(threads * room);
  run.brief_for((size + chunk - 1) / chunk, threads, [&](std::size_t item, std::size_t worker) {
    work(item * chunk, std::min(chunk, size - item * chunk), scratch + worker * room);
  });
}

template <class Real>
void KernelRows<Real>::fill_slots(std::span<const Index> rows, std::size_t first,
                                  std::size_t columns, Run& run) {
  constexpr std::size_t most = PackedColumns<Real>::kMaxRows;
  const std::size_t group = PackedColumns<Real>::good_height(*space_);
  std::array<Index, most> sources{};
  std::array<Real*, most> targets{};
  std::size_t count = 0;
  for (std::size_t k = 0; k < rows.size(); ++k) {
    if (k % 256 == 255) run.poll();
    Real* const row = cache_[rows[k]];
    if (first + columns == columns_.size()) clear_padding(row, stride_);
    if (const Real* const lent = lent_row(rows[k])) {
      borrow(lent, first, columns, row + first);
    } else {
      sources[count] = rows_[rows[k]];
      targets[count++] = row + first;
    }
    if (count == group || (count > 0 && k + 1 == rows.size())) {
      packed_.fill(*points_, std::span(sources).first(count), first, columns, targets.data());
      count = 0;
    }
  }
}

/// Computes the lower triangle, and mirrors it: the tiles are symmetric to the bit.
template <class Real>
void KernelRows<Real>::compute_all(Run& run) {
  const std::vector<Index> rows = all_indices(rows_.size());
  row_of_point_.resize(space_->size());
  for (const Index i : rows) {
    cache_.take(i);
    row_of_point_[rows_[i]] = i;
  }
  pack();
  is_complete_ = true;
  const std::size_t width = std::min(PackedColumns<Real>::good_width(*space_),
                                     compute::padded(rows.size() / (4 * run.threads()) + 1));
  run.parallel_for(
      (rows.size() + width - 1) / width, [&](std::size_t chunk, std::size_t /*worker*/) {
        const std::size_t first = chunk * width;
        const std::size_t end = std::min(first + width, rows.size());
        fill_slots(std::span(rows).subspan(first), first, end - first, run);
        for (std::size_t start = end; start < rows.size(); start += compute::kPadding) {
          const std::size_t stop = std::min(start + compute::kPadding, rows.size());
          for (std::size_t r = first; r < end; ++r) {
            Real* const row = cache_[r];
            if (stop == rows.size()) clear_padding(row, stride_);
            for (std::size_t c = start; c < stop; ++c) row[c] = cache_[c][r];
          }
        }
      });
}

/// Gives slots to the rows that deserve them. Returns how many of the rows must be computed.
template <class Real>
double KernelRows<Real>::admit(std::span<const Index> rows) {
  cache_.request(rows, fresh_);
  const auto is_absent = [&](Index i) { return !cache_[i] && !lent_row(i); };
  const auto missing = std::ranges::count_if(rows, is_absent) +
                       std::ranges::count(fresh_, nullptr, [&](Index i) { return lent_row(i); });
  if (missing > 0) pack();
  return static_cast<double>(missing);
}

template <class Real>
void KernelRows<Real>::prepare(std::span<const Index> rows, Run& run) {
  const double missing = admit(rows);
  if (fresh_.empty()) return;
  for_chunks(10 * static_cast<double>(fresh_.size()) + missing * space_->cost(), run,
             [&](std::size_t first, std::size_t columns, Real* /*scratch*/) {
               fill_slots(fresh_, first, columns, run);
             });
}

template <class Real>
void KernelRows<Real>::prepare_all(Run& run) {
  const std::vector<Index> rows = all_indices(rows_.size());
  const auto is_at_hand = [&](Index i) { return cache_[i] != nullptr || lent_row(i) != nullptr; };
  const auto at_hand = static_cast<std::size_t>(std::ranges::count_if(rows, is_at_hand));
  const bool has_slots = std::ranges::any_of(rows, [&](Index i) { return cache_[i] != nullptr; });
  if (!has_slots && 2 * at_hand < rows.size()) return compute_all(run);
  prepare(rows, run);
}

template <class Real>
void KernelRows<Real>::add_rows(const RowWeights& terms, std::span<double> sums, Run& run) {
  if (columns_.empty() || terms.rows.empty()) return;
  if (space_->is_linear() && columns_.size() > kMaxColumnsForLinearRows) {
    add_linear(terms, sums, run);
    return;
  }
  const double missing = admit(terms.rows);
  for_chunks(static_cast<double>(terms.rows.size()) + missing * space_->cost(), run,
             [&](std::size_t first, std::size_t columns, Real* scratch) {
               fill_slots(fresh_, first, columns, run);
               add_chunk(terms, first, columns, sums.data() + first, scratch, run);
             });
}

template <class Real>
void KernelRows<Real>::add_chunk(const RowWeights& terms, std::size_t first, std::size_t columns,
                                 double* sums, Real* scratch, Run& run) {
  const auto& routines = compute::routines<Real>();
  const std::size_t scratch_stride = compute::padded(columns) + compute::kPanel;
  std::array<Index, kGroup> sources{};
  std::array<Real*, kGroup> targets{};
  std::array<const Real*, kGroup> values{};
  std::array<double, kGroup> weights{};
  for (std::size_t start = 0; start < terms.rows.size(); start += kGroup) {
    if (start % 4096 == 4096 - kGroup) run.poll();
    const std::size_t count = std::min(kGroup, terms.rows.size() - start);
    std::size_t missing = 0;
    for (std::size_t r = 0; r < count; ++r) {
      // From both ends in turn: the classes' signs then cancel, and the sums lose fewer digits.
      const std::size_t half = (start + r) / 2;
      const std::size_t term = r % 2 == 0 ? half : terms.rows.size() - 1 - half;
      const Index i = terms.rows[term];
      weights[r] = terms.weights[term];
      if (cache_[i] != nullptr) {
        values[r] = cache_[i] + first;
      } else if (const Real* const lent = lent_row(i)) {
        Real* const row = scratch + r * scratch_stride;
        std::fill_n(row + compute::padded(columns) - compute::kPadding, compute::kPadding, Real{0});
        borrow(lent, first, columns, row);
        values[r] = row;
      } else {
        sources[missing] = rows_[i];
        values[r] = targets[missing++] = scratch + r * scratch_stride;
      }
    }
    if (missing > 0)
      packed_.fill(*points_, std::span(sources).first(missing), first, columns, targets.data());
    routines.add_rows(values.data(), weights.data(), count, columns, sums);
  }
}

template <class Real>
void KernelRows<Real>::add_linear(const RowWeights& terms, std::span<double> sums, Run& run) {
  fresh_.resize(terms.rows.size());
  std::ranges::transform(terms.rows, fresh_.begin(), [&](Index i) { return rows_[i]; });
  weight_vector_.assign_sum(space_->layout(), *points_, fresh_, terms.weights);
  pack();
  for_chunks(4 * space_->cost(), run, [&](std::size_t first, std::size_t columns, Real* scratch) {
    constexpr Index only_point = 0;
    constexpr double weight = 1;
    packed_.fill(weight_vector_, {&only_point, 1}, first, columns, &scratch);
    compute::routines<Real>().add_rows(&scratch, &weight, 1, columns, sums.data() + first);
  });
}

template class KernelRows<float>;
template class KernelRows<double>;

}  // namespace swarmsvm
