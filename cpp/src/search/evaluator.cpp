#include "search/evaluator.hpp"

#include <algorithm>

#include "runtime/checks.hpp"

namespace swarmsvm {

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
