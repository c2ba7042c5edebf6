#include "solvers/working_set.hpp"

#include <algorithm>
#include <limits>

#include "solvers/tune.hpp"

namespace swarmsvm {
namespace {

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

double WorkingSetChooser::mark_worst(const Dual& dual, bool rising, std::size_t count, double otherwise) {
  const double sign = rising ? -1 : 1;
  const double* const bound = rising ? dual.upper.data() : dual.lower.data();
  const double barrier[2] = {0, std::numeric_limits<double>::infinity()};
  const auto key = [&](Index i) { return sign * dual.gradient[i] + barrier[dual.beta[i] == bound[i]]; };
  // A sample places a threshold that a few more than `count` rows pass, and only those are ordered.
  double threshold = std::numeric_limits<double>::max();
  const std::size_t stride = count / 12 + 1;
  sample_.clear();
  for (std::size_t k = 0; k < candidates_.size(); k += stride) sample_.push_back(key(candidates_[k]));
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

/// Marks the free rows, which every move disturbs. If they are too many, it marks some of those in the
/// last working set: they let the new rows take long steps. Returns how many it marked.
std::size_t WorkingSetChooser::mark_free(const Dual& dual, std::size_t free, std::size_t turn) {
  is_chosen_.assign(dual.size(), 0);
  const std::size_t most = TUNE(KEEP, 600);
  if (free <= TUNE(MAXFREE, 600)) {
    for (std::size_t i = 0; i < dual.size(); ++i) is_chosen_[i] = dual.is_free(i);
    return free;
  }
  if (recent_.size() > most) {
    const auto scrambled = [turn](Index i) { return (i + turn) * 2654435761U % 1000003; };
    std::ranges::nth_element(recent_, recent_.begin() + most, {}, scrambled);
    recent_.resize(most);
  }
  for (const Index i : recent_) is_chosen_[i] = 1;
  return recent_.size();
}

double WorkingSetChooser::choose(const Dual& dual, Extremes extremes, bool shrinks, std::size_t turn,
                                 std::vector<Index>& chosen) {
  const std::size_t size = dual.size();
  recent_.clear();
  std::ranges::copy_if(chosen, std::back_inserter(recent_), [&](Index i) { return dual.is_free(i); });
  const std::size_t free = list_movable(dual, extremes, chosen);
  if (shrinks && size > TUNE(MINSHRINK, 64) && chosen.size() <= size * TUNE(SHRINK, 0.5)) return TUNE(REDUCE2, 0.1) * extremes.gap();

  const auto fresh = static_cast<std::size_t>(std::clamp(TUNE(NEWN, 0.05) * size, TUNE(NEWROWS, 192), TUNE(NEWMAX, 512)) + TUNE(NEWFRAC, 0.2) * std::min<double>(free, TUNE(FRCAP, 600)));
  if (needs_whole_block(size) && size <= std::max(TUNE(DIRECT2, 700) + TUNE(DIRECTF, 1) * free, 1.2 * (fresh + free))) {
    chosen.clear();
    return 0;
  }
  mark_free(dual, free, turn);
  // Then the worst violators in each direction, and an even sample of the other movable rows, as the
  // worst tend to be alike and to offer each other no partner.
  candidates_.resize(chosen.size());
  std::size_t count = 0;
  for (const Index i : chosen) {
    candidates_[count] = i;
    count += 1U - is_chosen_[i];
  }
  candidates_.resize(count);
  const auto spread = static_cast<std::size_t>(TUNE(SPREAD, 0.3) * fresh) + 1;
  const std::size_t stride = count / spread + 1;
  for (std::size_t k = turn % stride; k < count; k += stride) is_chosen_[candidates_[k]] = 1;
  const double middle = (extremes.top + extremes.bottom) / 2;
  const double gap_left_out = mark_worst(dual, true, (fresh - spread) / 2, middle) - mark_worst(dual, false, (fresh - spread) / 2, middle);
  count = 0;
  for (const Index i : chosen) {
    chosen[count] = i;
    count += is_chosen_[i];
  }
  chosen.resize(count);
  return std::clamp(TUNE(REDUCE3, 0.3) * gap_left_out, TUNE(REDUCE4, 0.01) * extremes.gap(), TUNE(REDUCE, 0.2) * extremes.gap());
}

}  // namespace swarmsvm
