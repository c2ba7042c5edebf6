#include "kernels/kernel_rows.hpp"

#include <algorithm>
#include <array>

#include "compute/dispatch.hpp"
#include "data/validation.hpp"

namespace swarmsvm {
namespace {

/// Rows are computed and summed this many at a time, while they are in the L1 cache.
constexpr std::size_t kGroup = 8;
/// Below this cost, computing a value is quicker than gathering it.
constexpr double kMinCostToBorrow = 18;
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
  if (whole != nullptr) rows_in_whole_ = rows_;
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
  whole_ = space_->cost() >= kMinCostToBorrow ? &whole : nullptr;
  rows_in_whole_.assign(rows.begin(), rows.end());
  reset(cache_bytes);
}

template <class Real>
void KernelRows<Real>::reset(double cache_bytes) {
  stride_ = compute::padded(std::max<std::size_t>(columns_.size(), 1));
  const double room = cache_bytes / static_cast<double>(stride_ * sizeof(Real));
  capacity_ = static_cast<std::size_t>(std::clamp(room, 0.0, static_cast<double>(rows_.size())));
  cache_.reserve(capacity_ * stride_);
  used_ = 0;
  cached_.assign(rows_.size(), nullptr);
  is_packed_ = false;
}

template <class Real>
void KernelRows<Real>::pack() {
  if (!is_packed_) packed_.assign(*space_, *points_, columns_);
  is_packed_ = true;
}

template <class Real>
Real* KernelRows<Real>::take_slot(std::size_t i) {
  return cached_[i] = cache_.data() + stride_ * used_++;
}

template <class Real>
bool KernelRows<Real>::borrow_row(std::size_t i) {
  const Real* const lent = whole_ != nullptr ? whole_->cached_[rows_in_whole_[i]] : nullptr;
  if (lent == nullptr) return false;
  clear_padding(take_slot(i), stride_);
  std::ranges::transform(rows_in_whole_, cached_[i], [lent](Index c) { return lent[c]; });
  return true;
}

template <class Real>
const Real* KernelRows<Real>::compute_row(std::size_t i) {
  if (!borrow_row(i)) {
    pack();
    clear_padding(take_slot(i), stride_);
    packed_.fill(*points_, {&rows_[i], 1}, 0, columns_.size(), &cached_[i]);
  }
  return cached_[i];
}

/// Gives the rows slots while there are any. Returns how many must be computed.
template <class Real>
std::size_t KernelRows<Real>::reserve_slots(std::span<const Index> rows) {
  fresh_.clear();
  std::size_t missing = 0;
  for (const Index i : rows) {
    if (cached_[i] != nullptr || (used_ < capacity_ && borrow_row(i))) continue;
    ++missing;
    if (used_ < capacity_ && take_slot(i) != nullptr) fresh_.push_back(i);
  }
  if (missing > 0) pack();
  return missing;
}

/// Calls work(first column, columns, scratch for kGroup rows) over the block, on threads if it pays.
template <class Real>
template <class Work>
void KernelRows<Real>::for_chunks(double work_per_column, Run& run, Work work) {
  const std::size_t size = columns_.size();
  const bool is_small = work_per_column * static_cast<double>(size) < kMinParallelWork;
  const std::size_t threads = is_small ? 1 : run.threads();
  // Equal chunks, and as many for each thread.
  const std::size_t widest = PackedColumns<Real>::good_width(*space_);
  const std::size_t wanted = compute::padded((size + widest - 1) / widest, threads);
  const std::size_t chunk = compute::padded((size + wanted - 1) / wanted);
  const std::size_t room = kGroup * (chunk + compute::kPanel);
  Real* const scratch = scratch_.reserve(threads * room);
  run.parallel_for((size + chunk - 1) / chunk, threads, [&](std::size_t item, std::size_t worker) {
    work(item * chunk, std::min(chunk, size - item * chunk), scratch + worker * room);
  });
}

template <class Real>
void KernelRows<Real>::fill_fresh(std::size_t first, std::size_t columns, Run& run) {
  std::array<Index, kGroup> sources{};
  std::array<Real*, kGroup> targets{};
  for (std::size_t start = 0; start < fresh_.size(); start += kGroup) {
    if (start % 4096 == 4096 - kGroup) run.poll();
    const std::size_t count = std::min(kGroup, fresh_.size() - start);
    for (std::size_t r = 0; r < count; ++r) {
      Real* const row = cached_[fresh_[start + r]];
      if (first + columns == columns_.size()) clear_padding(row, stride_);
      sources[r] = rows_[fresh_[start + r]];
      targets[r] = row + first;
    }
    packed_.fill(*points_, std::span(sources).first(count), first, columns, targets.data());
  }
}

template <class Real>
void KernelRows<Real>::compute_all(Run& run) {
  const auto missing = static_cast<double>(reserve_slots(all_indices(rows_.size())));
  for_chunks(missing * space_->cost(), run,
             [&](std::size_t first, std::size_t columns, Real* /*scratch*/) { fill_fresh(first, columns, run); });
}

template <class Real>
void KernelRows<Real>::add_rows(const RowWeights& terms, std::span<double> sums, Run& run) {
  if (columns_.empty() || terms.rows.empty()) return;
  if (space_->is_linear() && columns_.size() > kMaxColumnsForLinearRows) {
    add_linear(terms, sums, run);
    return;
  }
  const auto missing = static_cast<double>(reserve_slots(terms.rows));
  for_chunks(static_cast<double>(terms.rows.size()) + missing * space_->cost(), run,
             [&](std::size_t first, std::size_t columns, Real* scratch) {
               fill_fresh(first, columns, run);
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
      if (cached_[i] != nullptr) {
        values[r] = cached_[i] + first;
      } else {
        sources[missing] = rows_[i];
        values[r] = targets[missing++] = scratch + r * scratch_stride;
      }
    }
    if (missing > 0) packed_.fill(*points_, std::span(sources).first(missing), first, columns, targets.data());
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
