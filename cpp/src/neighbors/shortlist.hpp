// The points that may be among the nearest to a query, by distances that have rounding errors.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <span>
#include <utility>
#include <vector>

#include "swarmsvm/matrix.hpp"

namespace swarmsvm {

/// A squared distance s is wrong by at most absolute + root * sqrt(s) + relative * s.
struct DistanceError {
  double absolute = 0;
  double root = 0;
  double relative = 0;

  [[nodiscard]] double at(double square) const {
    return absolute + root * std::sqrt(std::abs(square)) + relative * std::abs(square);
  }
};

template <class Real>
class Shortlist {
 public:
  void reset(std::size_t count, DistanceError error) {
    count_ = next_check_ = count;
    error_ = error;
    limit_ = kInfinity;
    entries_.clear();
  }

  [[nodiscard]] const DistanceError& error() const { return error_; }

  /// No point with a larger squared distance, true or rounded, is wanted.
  [[nodiscard]] Real limit() const { return limit_; }

  void offer(const Real* squares, std::span<const Index> points) {
    constexpr std::size_t block = 16;
    const Real limit = limit_;
    for (std::size_t first = 0; first < points.size(); first += block) {
      const std::size_t end = std::min(first + block, points.size());
      int far = 0;
      if (end == first + block) {
#pragma GCC unroll 1  // Unrolled first, it would not become vector code.
        for (std::size_t c = 0; c < block; ++c) far += squares[first + c] > limit ? 1 : 0;
      }
      for (std::size_t c = first; c < end && far < int{block}; ++c) {
        if (!(squares[c] > limit))
          entries_.emplace_back(std::min(kInfinity, squares[c]), points[c]);
      }
    }
    if (entries_.size() >= next_check_) tighten();
  }

  /// Writes the nearest. Where rounding leaves the order in doubt, exact(rounded square, point)
  /// decides it.
  template <class Exact>
  void finish(std::span<Index> out, Exact exact) {
    tighten();
    std::ranges::sort(entries_, {}, &Entry::first);
    const auto is_clear_of_next = [&](std::size_t e) {
      return e + 1 == entries_.size() ||
             entries_[e + 1].first - entries_[e].first > 2 * error_.at(entries_[e + 1].first);
    };
    for (std::size_t first = 0, last = 0; first < out.size(); first = ++last) {
      while (!is_clear_of_next(last)) ++last;
      out[first] = entries_[first].second;
      if (last == first) continue;
      exact_.clear();
      for (const auto& [square, point] : std::span(entries_).subspan(first, last + 1 - first)) {
        exact_.emplace_back(exact(square, point), point);
      }
      std::ranges::sort(exact_);
      for (std::size_t k = first; k <= last && k < out.size(); ++k)
        out[k] = exact_[k - first].second;
    }
  }

 private:
  static constexpr Real kInfinity = std::numeric_limits<Real>::infinity();
  using Entry = std::pair<Real, Index>;

  void tighten() {
    const auto last = entries_.begin() + static_cast<std::ptrdiff_t>(count_ - 1);
    std::ranges::nth_element(entries_, last, {}, &Entry::first);
    limit_ = std::min(kInfinity, static_cast<Real>(last->first + 3 * error_.at(last->first)));
    const auto is_far = [&](const Entry& entry) { return entry.first > limit_; };
    entries_.erase(std::remove_if(last + 1, entries_.end(), is_far), entries_.end());
    next_check_ = entries_.size() + entries_.size() / 2 + 1;
  }

  std::size_t count_ = 0;
  std::size_t next_check_ = 0;
  DistanceError error_;
  Real limit_ = kInfinity;
  std::vector<Entry> entries_;
  std::vector<std::pair<double, Index>> exact_;
};

}  // namespace swarmsvm
