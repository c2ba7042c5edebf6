#include "search/evaluator.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "data/validation.hpp"
#include "models/classes.hpp"
#include "runtime/checks.hpp"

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

std::size_t count_classes(const SearchData& data, Metric metric, Index positive_class) {
  require(data.targets.empty(), "A classification metric needs labels and no targets.");
  const std::size_t classes = check_labels(data.labels, data.x.rows());
  check_class_count(classes);
  check_class_metric(metric, classes, positive_class);
  for (const auto& [name, other] : data.other_metrics)
    check_class_metric(other, classes, positive_class);
  return classes;
}

FoldScore Scoring::score(std::size_t fold, std::span<ScoredRow> rows) const {
  if (data.scorer) {
    std::vector<Index> labels(rows.size());
    std::vector<double> values(rows.size());
    std::ranges::transform(rows, labels.begin(), &ScoredRow::predicted);
    std::ranges::transform(rows, values.begin(), &ScoredRow::value);
    return data.scorer(fold, labels, values);
  }
  FoldScore result{.score = score_rows(metric, rows, classes, positive_class)};
  for (const auto& [name, other] : data.other_metrics) {
    result.other_scores[name] =
        other == metric ? result.score : score_rows(other, rows, classes, positive_class);
  }
  return result;
}

std::vector<Chain> Evaluator::form_chains(const Batch& batch) const {
  std::vector<Chain> chains;
  for (Job& job : batch.jobs) chains.push_back({&job});
  return chains;
}

void Evaluator::evaluate(const Batch& batch, Run& run) {
  if (!is_prepared_) prepare(run);
  is_prepared_ = true;
  if (!batch.jobs.empty()) score_batch(batch, run);
}

namespace {

class ExternalEvaluator final : public Evaluator {
 public:
  explicit ExternalEvaluator(CandidateScorer scorer) : scorer_(std::move(scorer)) {}

  void score_batch(const Batch& batch, Run& run) override {
    // A few at a time, so that a grid shows progress and keeps to a time limit.
    const std::size_t step = std::max<std::size_t>(20, 4 * run.threads());
    for (std::size_t first = 0; first < batch.jobs.size(); first += step) {
      if (first > 0 && batch.is_out_of_time()) return;
      const auto jobs = batch.jobs.subspan(first, std::min(step, batch.jobs.size() - first));
      std::vector<Candidate> candidates;
      for (const Job& job : jobs) candidates.push_back(job.candidate);
      const auto scores = scorer_(candidates);
      for (std::size_t j = 0; j < jobs.size(); ++j) {
        const std::size_t folds = jobs[j].card.folds().size();
        require(scores.size() == jobs.size() && scores[j].size() == folds,
                "The scorer must return a score for each candidate and fold.");
        for (std::size_t fold = 0; fold < folds; ++fold) jobs[j].card.record(fold, scores[j][fold]);
        batch.folds_done += folds;
      }
      run.poll();
    }
  }

 private:
  CandidateScorer scorer_;
};

}  // namespace

std::unique_ptr<Evaluator> make_evaluator(const SearchData& /*data*/, const CandidateScorer& scorer,
                                          const SearchOptions& /*options*/) {
  return std::make_unique<ExternalEvaluator>(scorer);
}

}  // namespace swarmsvm
