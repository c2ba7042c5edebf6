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

double WorkingSetChooser::choose(const Dual& dual, Extremes extremes, bool shrinks, std::size_t turn,
                                 std::vector<Index>& chosen) {
  const std::size_t size = dual.size();
  recent_.clear();
  for (const Index i : chosen) if (dual.is_free(i)) recent_.push_back(i);
  const std::size_t free = list_movable(dual, extremes, chosen);
  if (shrinks && size > TUNE(MINSHRINK, 64) && chosen.size() <= size * TUNE(SHRINK, 0.5)) return TUNE(REDUCE2, 0.1) * extremes.gap();

  // The free rows, which every move disturbs; the worst violators in each direction; and an even
  // sample of the other movable rows, as the worst tend to be alike and to offer each other no partner.
  const bool keeps_free = free <= TUNE(MAXFREE, 1400);
  const auto fresh = static_cast<std::size_t>(keeps_free ? std::clamp(TUNE(NEWN, 0.05) * size, TUNE(NEWROWS, 192), 512.0) + TUNE(NEWFRAC, 0.2) * free : TUNE(NEWROWS2, 512));
  if (needs_whole_block(size) && size <= std::max(TUNE(DIRECT2, 700) + TUNE(DIRECTF, 1) * free, 1.2 * (fresh + free))) {
    chosen.clear();
    return 0;
  }
  is_chosen_.assign(size, 0);
  if (!keeps_free) {
    const std::size_t most = TUNE(KEEP, 0);
    const auto room = [&](Index i) { return std::min(dual.beta[i] - dual.lower[i], dual.upper[i] - dual.beta[i]); };
    if (recent_.size() > most) {
      if (TUNE(BYROOM,0)) std::ranges::nth_element(recent_, recent_.begin() + most, std::greater{}, room);
      else std::ranges::nth_element(recent_, recent_.begin() + most, std::greater{}, [&](Index i) { return (i + turn) * 2654435761U % 1000003; });
      recent_.resize(most);
    }
    for (const Index i : recent_) is_chosen_[i] = 1;
  }
  candidates_.resize(chosen.size());
  std::size_t count = 0;
  for (const Index i : chosen) {
    is_chosen_[i] |= keeps_free & dual.is_free(i);
    candidates_[count] = i;
    count += 1U - is_chosen_[i];
  }
  candidates_.resize(count);
  const auto spread = static_cast<std::size_t>((keeps_free ? TUNE(SPREAD, 0.3) : TUNE(SPREAD2, 0.3)) * fresh) + 1;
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
  return std::clamp(TUNE(REDUCE3, 0.3) * gap_left_out, TUNE(REDUCE4, 0.01) * extremes.gap(), (keeps_free ? TUNE(REDUCE, 0.2) : TUNE(REDUCE5, 0.2)) * extremes.gap());
}

}  // namespace swarmsvm
