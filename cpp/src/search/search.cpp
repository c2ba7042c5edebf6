// The public searches: the loop joined to an evaluator, directly or through a relay.
#include <algorithm>

#include "data/row_lists.hpp"
#include "data/validation.hpp"
#include "runtime/checks.hpp"
#include "search/evaluator.hpp"

namespace swarmsvm {
namespace {

void check_data(const SearchData& data) {
  check_shape(data.x);
  if (data.x.is_sparse()) check_values(data.x);
  check_weights(data.fit_weights, data.x.rows());
  check_weights(data.score_weights, data.x.rows());
  require(!data.folds.empty(), "cv must give at least one split; it gave none.");
  for (const auto& [train, test] : data.folds) {
    require(!train.empty() && !test.empty(), "Every split of cv must have training and test rows.");
    const Index last = std::max(std::ranges::max(train), std::ranges::max(test));
    require(last < data.x.rows(), "cv must give rows below ", data.x.rows(), "; got ", last, ".");
  }
}

void ask(const Search::Relay& relay, const Batch& batch) {
  Request request{{},
                  {},
                  {batch.fold_order.begin(), batch.fold_order.end()},
                  batch.is_exhaustive,
                  batch.seconds};
  for (const Job& job : batch.jobs) {
    request.candidates.push_back(job.candidate);
    request.needed_means.push_back(job.needed_mean);
  }
  Answer answer = relay(request);
  const auto has_every_fold = [&](const auto& folds) {
    return folds.size() == batch.fold_order.size();
  };
  require(answer.size() == batch.jobs.size() && std::ranges::all_of(answer, has_every_fold),
          "The answer must have a place for each candidate and fold.");
  for (std::size_t j = 0; j < answer.size(); ++j) {
    for (std::size_t fold = 0; auto& score : answer[j]) {
      if (score) batch.jobs[j].card.record(fold, std::move(*score));
      ++fold;
    }
  }
}

}  // namespace

struct Search::State {
  [[nodiscard]] double ceiling() const {
    return data.scorer ? std::numeric_limits<double>::infinity() : evaluator->ceiling();
  }

  [[nodiscard]] std::vector<Job> jobs_of(const Request& request) const {
    const std::size_t folds = data.folds.size();
    const auto fits = [&](const Candidate& c) {
      return (c.masks.size() == 1 || c.masks.size() == folds) &&
             std::ranges::all_of(c.masks,
                                 [&](const Mask& m) { return m.size() == data.x.columns(); });
    };
    std::vector<Index> order = request.fold_order;
    std::ranges::sort(order);
    require(request.needed_means.size() == request.candidates.size() &&
                order == all_indices(folds) && std::ranges::all_of(request.candidates, fits),
            "The request is not one of this search.");
    std::vector<Job> jobs;
    jobs.reserve(request.candidates.size());
    for (std::size_t j = 0; j < request.candidates.size(); ++j) {
      jobs.push_back({request.candidates[j],
                      request.needed_means[j],
                      {folds, ceiling(), options.error_score}});
    }
    return jobs;
  }

  [[nodiscard]] Batch batch_of(std::span<Job> jobs, const Request& request) {
    return {jobs, request.fold_order, request.is_exhaustive, request.seconds, folds_done};
  }

  SearchData data;
  Model model;
  SearchOptions options;
  std::unique_ptr<Evaluator> evaluator =
      std::visit([&](const auto& m) { return make_evaluator(data, m, options); }, model);
  std::atomic<std::size_t> folds_done = 0;
};

Search::Search(SearchData data, Model model, SearchOptions options)
    : state_(new State{std::move(data), std::move(model), std::move(options)}) {
  check_data(state_->data);
}

Search::~Search() = default;

SearchResult Search::run(const Relay& relay, const Execution& execution) {
  const auto evaluate = [&](const Batch& batch, Run& run) {
    return relay ? ask(relay, batch) : state_->evaluator->evaluate(batch, run);
  };
  return run_search(evaluate, state_->ceiling(), state_->data, state_->options, execution);
}

Answer Search::evaluate(const Request& request, const Execution& execution) {
  std::vector<Job> jobs = state_->jobs_of(request);
  Run run(execution);
  state_->evaluator->evaluate(state_->batch_of(jobs, request), run);
  Answer answer;
  for (const Job& job : jobs) {
    auto& folds = answer.emplace_back(request.fold_order.size());
    for (std::size_t fold = 0; fold < folds.size(); ++fold) {
      if (job.card.has(fold)) folds[fold] = job.card.folds()[fold];
    }
  }
  return answer;
}

std::vector<std::vector<std::size_t>> Search::groups(const Request& request) const {
  std::vector<Job> jobs = state_->jobs_of(request);
  std::vector<std::vector<std::size_t>> groups;
  for (const Chain& chain : state_->evaluator->form_chains(state_->batch_of(jobs, request))) {
    auto& group = groups.emplace_back();
    for (const Job* job : chain) group.push_back(static_cast<std::size_t>(job - jobs.data()));
    std::ranges::sort(group);
  }
  return groups;
}

SearchResult search_svm(const SearchData& data, const SvmSearch& model,
                        const SearchOptions& options, const Execution& execution) {
  return Search(data, model, options).run({}, execution);
}

SearchResult search_twin(const SearchData& data, const TwinSearch& model,
                         const SearchOptions& options, const Execution& execution) {
  return Search(data, model, options).run({}, execution);
}

SearchResult search_falk(const SearchData& data, const FalkSearch& model,
                         const SearchOptions& options, const Execution& execution) {
  return Search(data, model, options).run({}, execution);
}

SearchResult search_naive_bayes(const SearchData& data, const NaiveBayesSearch& model,
                                const SearchOptions& options, const Execution& execution) {
  return Search(data, model, options).run({}, execution);
}

SearchResult search_with(const CandidateScorer& scorer, const SearchData& data,
                         const SearchOptions& options, const Execution& execution) {
  return Search(data, scorer, options).run({}, execution);
}

}  // namespace swarmsvm
