// Which rows of a kernel block are kept, and where.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "runtime/buffer.hpp"
#include "swarmsvm/matrix.hpp"

namespace swarmsvm {

template <class Real>
class RowCache {
 public:
  /// Empties the cache. A row is worth a slot once it has been asked for `admission` times.
  void reset(std::size_t rows, std::size_t stride, double bytes, std::size_t admission) {
    stride_ = stride;
    const double room = bytes / static_cast<double>(stride * sizeof(Real));
    capacity_ = static_cast<std::size_t>(std::clamp(room, 0.0, static_cast<double>(rows)));
    storage_.reserve(capacity_ * stride);
    rows_.assign(rows, nullptr);
    owners_.clear();
    admission_ = capacity_ < rows ? std::max<std::size_t>(admission, 1) : admission;
    history_.assign(capacity_ > 0 && admission_ > 0 ? rows : 0, {});
    clock_ = hand_ = 0;
  }

  /// Null if the row is not kept.
  [[nodiscard]] Real* operator[](std::size_t row) const { return rows_[row]; }

  /// Gives a row a slot, of which one must be free.
  Real* take(Index row) {
    owners_.push_back(row);
    return rows_[row] = storage_.data() + (owners_.size() - 1) * stride_;
  }

  /// Notes that these rows are asked for, and lists those that get a slot now, which is to be
  /// filled.
  void request(std::span<const Index> rows, std::vector<Index>& admitted) {
    admitted.clear();
    if (capacity_ == 0) return;
    clock_ += rows.size();
    for (std::size_t k = 0; k < rows.size() && admission_ > 0; ++k) {
      history_[rows[k]] = {history_[rows[k]].requests + 1, clock_};
    }
    for (const Index row : rows) {
      if (rows_[row] != nullptr || (admission_ > 0 && history_[row].requests < admission_))
        continue;
      if (owners_.size() < capacity_) {
        take(row);
      } else if (!replace_stale(row)) {
        continue;
      }
      admitted.push_back(row);
    }
  }

 private:
  struct History {
    std::size_t requests = 0;
    std::size_t last_request = 0;
  };

  /// A row keeps its slot while it is in use, however many others want one. Where more rows take
  /// turns than fit, replacing the least recently used would drop each just before its turn.
  bool replace_stale(Index row) {
    constexpr std::size_t tries = 8;
    for (std::size_t k = 0; k < tries; ++k) {
      hand_ = (hand_ + 1) % capacity_;
      const Index owner = owners_[hand_];
      if (clock_ - history_[owner].last_request < 4 * capacity_) continue;
      std::swap(rows_[row], rows_[owner]);
      owners_[hand_] = row;
      return true;
    }
    return false;
  }

  Buffer<Real> storage_;
  std::size_t stride_ = 0;
  std::size_t capacity_ = 0;
  std::size_t admission_ = 0;
  std::vector<Real*> rows_;
  std::vector<Index> owners_;  ///< By slot.
  std::vector<History> history_;
  std::size_t clock_ = 0;  ///< Rows asked for so far.
  std::size_t hand_ = 0;
};

}  // namespace swarmsvm
