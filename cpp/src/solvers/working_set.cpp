#include "solvers/working_set.hpp"

#include <algorithm>
#include <array>
#include <iterator>
#include <limits>

namespace swarmsvm {
namespace {

// These sizes and shares are fitted to timings of fits and searches.

constexpr std::size_t kMinRowsToShrink = 64;
/// SMO takes a whole problem with up to this many rows on their bounds.
constexpr std::size_t kMaxDirectBoundedRows = 700;
constexpr std::size_t kMaxKeptRows = 500;

/// The rows that join the free ones in a working set.
std::size_t count_fresh(std::size_t size, std::size_t free) {
  return std::clamp<std::size_t>(size / 20, 192, 512) + std::min(free, kMaxKeptRows) / 5;
}

/// Lists the rows that are free, or could pair with another to gain. Returns how many are free.
std::size_t list_movable(const Dual& dual, Extremes extremes, std::vector<Index>& rows) {
  rows.resize(dual.size());
  std::size_t count = 0;
  std::size_t free = 0;
  for (Index i = 0; i < dual.size(); ++i) {
    const double g = dual.gradient[i];
    const std::size_t rises = dual.can_rise(i);
    const std::size_t falls = dual.can_fall(i);
    rows[count] = i;
    count += (rises & (g >= extremes.bottom)) | (falls & (g <= extremes.top));
    free += rises & falls;
  }
  rows.resize(count);
  return free;
}

}  // namespace

double WorkingSetChooser::mark_worst(const Dual& dual, bool rising, std::size_t count,
                                     double otherwise) {
  const double sign = rising ? -1 : 1;
  const double* const bound = rising ? dual.upper.data() : dual.lower.data();
  const std::array<double, 2> barrier = {0, std::numeric_limits<double>::infinity()};
  const auto key = [&](Index i) {
    return sign * dual.gradient[i] + barrier[dual.beta[i] == bound[i]];
  };
  // A sample places a threshold that a few more than `count` rows pass, and only those are ordered.
  double threshold = std::numeric_limits<double>::max();
  const std::size_t stride = count / 12 + 1;
  sample_.clear();
  for (std::size_t k = 0; k < candidates_.size(); k += stride)
    sample_.push_back(key(candidates_[k]));
  if (const std::size_t rank = 16; rank < sample_.size()) {
    std::ranges::nth_element(sample_, sample_.begin() + rank);
    threshold = std::min(threshold, sample_[rank]);
  }
  ranked_.resize(std::max(ranked_.size(), candidates_.size()));
  std::size_t passed = 0;
  for (const Index i : candidates_) {
    ranked_[passed] = {key(i), i};
    passed += ranked_[passed].first <= threshold;
  }
  const std::span ranked(ranked_.data(), passed);
  if (count < passed) {
    std::ranges::nth_element(ranked, ranked.begin() + static_cast<std::ptrdiff_t>(count));
    threshold = ranked[count].first;
  }
  for (const auto& [value, row] : ranked.first(std::min(count, passed))) is_chosen_[row] = 1;
  return threshold < std::numeric_limits<double>::max() ? sign * threshold : otherwise;
}

/// Marks the free rows, which every move disturbs. If they are too many, it marks some of those in
/// the last working set: without them the new rows could take only short steps.
void WorkingSetChooser::mark_free(const Dual& dual, std::size_t free, std::size_t turn) {
  is_chosen_.assign(dual.size(), 0);
  if (free <= kMaxKeptRows) {
    for (std::size_t i = 0; i < dual.size(); ++i) is_chosen_[i] = dual.is_free(i);
    return;
  }
  if (recent_.size() > kMaxKeptRows) {
    const auto scrambled = [turn](Index i) { return (i + turn) * 2654435761U % 1000003; };
    std::ranges::nth_element(recent_, recent_.begin() + kMaxKeptRows, {}, scrambled);
    recent_.resize(kMaxKeptRows);
  }
  for (const Index i : recent_) is_chosen_[i] = 1;
}

double WorkingSetChooser::choose(const Dual& dual, Extremes extremes, ChoiceOptions options,
                                 std::vector<Index>& chosen) {
  const std::size_t size = dual.size();
  recent_.clear();
  std::ranges::copy_if(chosen, std::back_inserter(recent_),
                       [&](Index i) { return dual.is_free(i); });
  const std::size_t free = list_movable(dual, extremes, chosen);
  if (options.shrinks && size > kMinRowsToShrink && 2 * chosen.size() <= size)
    return 0.1 * extremes.gap();
  if (needs_whole_block(size) && (options.prefers_all || size <= kMaxDirectBoundedRows + free)) {
    chosen.clear();
    return 0;
  }
  mark_free(dual, free, options.turn);
  // Then the worst violators in each direction, and an even sample of the other movable rows, as
  // the worst tend to be alike and to offer each other no partner.
  candidates_.resize(chosen.size());
  std::size_t count = 0;
  for (const Index i : chosen) {
    candidates_[count] = i;
    count += 1U - is_chosen_[i];
  }
  candidates_.resize(count);
  const std::size_t fresh = count_fresh(size, free);
  const std::size_t spread = 3 * fresh / 10 + 1;
  const std::size_t stride = count / spread + 1;
  for (std::size_t k = options.turn % stride; k < count; k += stride)
    is_chosen_[candidates_[k]] = 1;
  const double middle = (extremes.top + extremes.bottom) / 2;
  const double gap_left_out = mark_worst(dual, true, (fresh - spread) / 2, middle) -
                              mark_worst(dual, false, (fresh - spread) / 2, middle);
  count = 0;
  for (const Index i : chosen) {
    chosen[count] = i;
    count += is_chosen_[i];
  }
  chosen.resize(count);
  // Solving far below the violations of the rows left out would be wasted.
  return std::clamp(0.5 * gap_left_out, 0.01 * extremes.gap(), 0.3 * extremes.gap());
}

}  // namespace swarmsvm
