#include "search/scorecard.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>

namespace swarmsvm {

Scorecard::Scorecard(std::size_t folds, double ceiling, std::optional<double> error_score)
    : folds_(folds),
      is_recorded_(folds),
      ceiling_(std::fmax(ceiling, error_score.value_or(ceiling))),
      error_score_(error_score) {}

void Scorecard::record(std::size_t fold, FoldScore score) {
  if (!score.error.empty()) {
    if (!error_score_) throw std::invalid_argument(score.error);
    score.score = *error_score_;
  }
  converged_ = converged_ && score.converged;
  folds_[fold] = std::move(score);
  is_recorded_[fold] = true;
  ++recorded_;
  // The sum does not depend on the order of recording. Summed in ascending order, candidates with
  // the same scores tie exactly.
  sum_ = 0;
  for (std::size_t f = 0; f < folds_.size(); ++f) sum_ += has(f) ? folds_[f].score : 0;
  if (!is_complete() || std::isnan(sum_)) return;
  std::vector<double> scores;
  scores.reserve(folds_.size());
  for (const FoldScore& f : folds_) scores.push_back(f.score);
  std::ranges::sort(scores);
  sum_ = std::accumulate(scores.begin(), scores.end(), 0.0);
}

double Scorecard::best_mean() const {
  const double rest = is_complete() ? 0 : ceiling_ * static_cast<double>(folds_.size() - recorded_);
  return (sum_ + rest) / static_cast<double>(folds_.size());
}

bool Scorecard::settles(double needed_mean) const {
  constexpr double rounding = 1e-9;  // A candidate that might tie is finished.
  return is_complete() || best_mean() < needed_mean - rounding;
}

}  // namespace swarmsvm
