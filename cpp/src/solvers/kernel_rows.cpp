#include "solvers/kernel_rows.hpp"

#include <algorithm>
#include <array>

#include "compute/dispatch.hpp"

namespace swarmsvm {
namespace {

/// add_rows works on kGroup rows by at most kChunk columns at a time, which stay in the L1 cache.
constexpr std::size_t kGroup = 8;
constexpr std::size_t kChunk = 512;
/// A chunk's panels stay in the L2 cache.
constexpr std::size_t kChunkBytes = std::size_t{128} << 10;
/// With fewer features, computing a value is quicker than gathering it.
constexpr std::size_t kMinFeaturesToBorrow = 8;
/// Multiply-adds below which waking other threads costs more than it saves.
constexpr std::size_t kMinParallelWork = 400'000;

}  // namespace

template <class Real>
void KernelRows<Real>::assign(const KernelSpace& space, std::span<const Index> rows,
                              std::span<const Index> columns, double cache_bytes) {
  space_ = &space;
  coordinates_ = space.points<Real>();
  rows_.assign(rows.begin(), rows.end());
  columns_.assign(columns.begin(), columns.end());
  whole_ = nullptr;
  reset(cache_bytes);
}

template <class Real>
void KernelRows<Real>::assign_part(const KernelRows& whole, std::span<const Index> rows,
                                   double cache_bytes) {
  space_ = whole.space_;
  coordinates_ = whole.coordinates_;
  rows_.resize(rows.size());
  std::ranges::transform(rows, rows_.begin(), [&](Index i) { return whole.rows_[i]; });
  columns_ = rows_;
  whole_ = space_->features() >= kMinFeaturesToBorrow ? &whole : nullptr;
  rows_in_whole_.assign(rows.begin(), rows.end());
  reset(cache_bytes);
}

template <class Real>
void KernelRows<Real>::reset(double cache_bytes) {
  stride_ = compute::padded(columns_.size());
  const double room = cache_bytes / static_cast<double>(std::max(stride_, compute::kPadding) * sizeof(Real));
  capacity_ = static_cast<std::size_t>(std::clamp(room, 0.0, static_cast<double>(rows_.size())));
  cache_.reserve(capacity_ * stride_);
  used_ = 0;
  cached_.assign(rows_.size(), nullptr);
  is_packed_ = false;
}

template <class Real>
void KernelRows<Real>::pack() {
  if (!is_packed_) space_->pack(columns_, panels_);
  is_packed_ = true;
}

template <class Real>
Real* KernelRows<Real>::take_slot(std::size_t i) {
  Real* const slot = cached_[i] = cache_.data() + stride_ * used_++;
  std::fill_n(slot + stride_ - compute::kPadding, compute::kPadding, Real{0});
  return slot;
}

template <class Real>
const Real* KernelRows<Real>::source(std::size_t i) const {
  return coordinates_ + rows_[i] * space_->features();
}

template <class Real>
bool KernelRows<Real>::borrow_row(std::size_t i) {
  const Real* const lent = whole_ != nullptr ? whole_->cached_[rows_in_whole_[i]] : nullptr;
  if (lent == nullptr) return false;
  std::ranges::transform(rows_in_whole_, take_slot(i), [lent](Index c) { return lent[c]; });
  return true;
}

template <class Real>
const Real* KernelRows<Real>::compute_row(std::size_t i) {
  if (!borrow_row(i)) {
    pack();
    const Real* const point = source(i);
    Real* const slot = take_slot(i);
    compute::routines<Real>().tile(space_->formula(), &point, 1, panels_.data(), columns_.size(),
                                   &slot);
  }
  return cached_[i];
}

template <class Real>
void KernelRows<Real>::add_rows(const RowWeights& terms, std::span<double> sums, Run& run) {
  if (columns_.empty() || terms.rows.empty()) return;
  fresh_.clear();
  std::size_t to_compute = 0;
  for (const Index i : terms.rows) {
    if (cached_[i] != nullptr || (used_ < capacity_ && borrow_row(i))) continue;
    ++to_compute;
    if (used_ < capacity_ && take_slot(i) != nullptr) fresh_.push_back(i);
  }
  if (to_compute > 0) pack();

  const std::size_t features = space_->features();
  const std::size_t work = columns_.size() * (terms.rows.size() + to_compute * (features + 10));
  const std::size_t threads = work < kMinParallelWork ? 1 : run.threads();
  const std::size_t widest = std::min({kChunk, kChunkBytes / (features * sizeof(Real)) + 1,
                                       (columns_.size() + threads - 1) / threads});
  const std::size_t chunk = compute::padded(widest);
  const std::size_t chunks = (columns_.size() + chunk - 1) / chunk;
  const auto add = [&](std::size_t item, std::size_t /*worker*/) {
    const std::size_t first = item * chunk;
    add_chunk(terms, first, std::min(chunk, columns_.size() - first), sums.data() + first);
  };
  if (work < kMinParallelWork) {
    for (std::size_t item = 0; item < chunks; ++item) add(item, 0);
  } else {
    run.parallel_for(chunks, add);
  }
}

template <class Real>
void KernelRows<Real>::add_chunk(const RowWeights& terms, std::size_t first, std::size_t columns,
                                 double* sums) {
  const auto& routines = compute::routines<Real>();
  std::array<const Real*, kGroup> sources{};
  std::array<Real*, kGroup> targets{};
  const auto compute_group = [&](std::size_t count) {
    if (count == 0) return;
    routines.tile(space_->formula(), sources.data(), count,
                  panels_.data() + first * space_->features(), columns, targets.data());
  };
  for (std::size_t start = 0; start < fresh_.size(); start += kGroup) {
    const std::size_t count = std::min(kGroup, fresh_.size() - start);
    for (std::size_t r = 0; r < count; ++r) {
      sources[r] = source(fresh_[start + r]);
      targets[r] = cached_[fresh_[start + r]] + first;
    }
    compute_group(count);
  }

  alignas(64) std::array<Real, kGroup * kChunk> scratch;  // NOLINT(*-member-init): written first
  std::array<const Real*, kGroup> values{};
  std::array<double, kGroup> weights{};
  for (std::size_t start = 0; start < terms.rows.size(); start += kGroup) {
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
        sources[missing] = source(i);
        values[r] = targets[missing++] = scratch.data() + r * kChunk;
      }
    }
    compute_group(missing);
    routines.add_rows(values.data(), weights.data(), count, columns, sums);
  }
}

template class KernelRows<float>;
template class KernelRows<double>;

}  // namespace swarmsvm
