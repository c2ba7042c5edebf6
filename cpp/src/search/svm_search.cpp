// search_svm: chains the candidates, and divides the memory among the threads.
#include <algorithm>
#include <deque>
#include <utility>

#include "data/distinct_rows.hpp"
#include "data/validation.hpp"
#include "models/svm_options.hpp"
#include "runtime/checks.hpp"
#include "search/axes.hpp"
#include "search/scoring.hpp"
#include "search/svm_worker.hpp"

namespace swarmsvm {
namespace {

/// Each job of a chain holds the votes of the test rows.
constexpr std::size_t kMaxChain = 32;

SvmOptions with_number(SvmParameter parameter, double value) {
  SvmOptions options;
  options.nu = options.c = options.epsilon = options.tolerance = value;
  options.kernel = kernel_with_number(value);
  options.max_iterations = static_cast<std::int64_t>(std::clamp(value, -2.0, 1e18));
  using enum SvmParameter;
  require(parameter == c || parameter == nu || parameter == epsilon || parameter == gamma ||
              parameter == coef0 || parameter == degree || parameter == tolerance ||
              parameter == max_iterations,
          kNotNumeric);
  return options;
}

void copy_parameter(SvmParameter parameter, const SvmOptions& from, SvmOptions& to) {
  switch (parameter) {
    using enum SvmParameter;
    case c: to.c = from.c; break;
    case nu: to.nu = from.nu; break;
    case epsilon: to.epsilon = from.epsilon; break;
    case tolerance: to.tolerance = from.tolerance; break;
    case max_iterations: to.max_iterations = from.max_iterations; break;
    case shrinking: to.shrinking = from.shrinking; break;
    case class_weights:
      to.class_weights = from.class_weights;
      to.balance_classes = from.balance_classes;
      break;
    case break_ties: to.break_ties = from.break_ties; break;
    case all: to = from; break;
    default: copy_kernel_parameter(parameter, from.kernel, to.kernel);
  }
}

class SvmEvaluator final : public Evaluator {
 public:
  SvmEvaluator(const SearchData& data, const SvmSearch& model) : context_{data, model} {}

  [[nodiscard]] double ceiling() const override { return best_score(context_.model.metric); }

  void prepare(Run& run) override {
    const SearchData& data = context_.data;
    const SvmSearch& model = context_.model;
    read_outcomes();
    const std::size_t classes = context_.classes;
    context_.fold_columns = fit_fold_columns(data, run);
    context_.widest = values_per_row(data.x, widest_fold(context_.fold_columns));

    std::size_t test_rows = 0;
    for (const Fold& fold : data.folds) test_rows = std::max(test_rows, fold.test.size());
    const double least = solver_bytes(data.x.rows(), context_.widest) +
                         64 * static_cast<double>(data.x.rows() * classes) +
                         8 * static_cast<double>(data.x.rows() * context_.widest) +
                         16 * static_cast<double>(kMaxChain * test_rows * classes);
    const auto [workers, spare_bytes] = plan_workers(least, model.memory_megabytes, run);
    context_.cache_bytes = spare_bytes / static_cast<double>(workers);
    for (std::size_t w = 0; w < workers; ++w) workers_.emplace_back(context_);
  }

  void score_batch(const Batch& batch, Run& run) override {
    const std::vector<Chain> chains = form_chains(batch);
    context_.fold_order = batch.fold_order;
    for (SvmWorker& worker : workers_) worker.forget_chain();
    run_chains(chains, batch, workers_.size(), run, [&](const FoldTask& task) {
      return workers_[task.worker].score(chains[task.chain], task, run);
    });
  }

 private:
  void read_outcomes() {
    const SearchData& data = context_.data;
    const SvmSearch& model = context_.model;
    if (is_for_regression(model.metric)) {
      require(data.labels.empty(), "A regression metric needs targets and no labels.");
      check_targets(data.targets, data.x.rows());
      for (const auto& [name, other] : data.other_metrics)
        require(is_for_regression(other), name, " is no metric for regression.");
      context_.task = SvmTask::regression;
      context_.classes = 2;
      context_.labels.assign(data.x.rows(), 0);
      context_.outcomes = label_targets(data.targets);
      return;
    }
    context_.classes = count_classes(data, model.metric, model.positive_class);
    context_.labels.assign(data.labels.begin(), data.labels.end());
    context_.outcomes = context_.labels;
  }

  /// In a grid, candidates that differ only in C share their kernel and start from each other. In a
  /// swarm, a score would then depend on which other candidates were abandoned, so each runs alone.
  [[nodiscard]] std::vector<Chain> form_chains(const Batch& batch) const override {
    const auto options_of = [&](const Job* job) {
      return context_.model.options_at(job->candidate.values);
    };
    std::vector<Chain> chains;
    std::vector<std::optional<SvmOptions>> shared;
    for (Job& job : batch.jobs) {
      std::optional<SvmOptions> options = options_of(&job);
      // An iteration limit counts from a cold start, as in the refit.
      if (batch.is_exhaustive && !options->nu && options->c > 0 && options->c < 1e15 &&
          options->max_iterations < 0) {
        options->c = 1;
      } else {
        options.reset();
      }
      std::size_t chain = options ? 0 : chains.size();
      while (chain < chains.size() &&
             (shared[chain] != options || chains[chain].size() == kMaxChain ||
              chains[chain][0]->candidate.masks != job.candidate.masks)) {
        ++chain;
      }
      if (chain == chains.size()) {
        chains.emplace_back();
        shared.push_back(std::move(options));
      }
      chains[chain].push_back(&job);
    }
    for (Chain& chain : chains) {
      std::ranges::stable_sort(chain, {}, [&](const Job* job) { return options_of(job).c; });
    }
    return chains;
  }

  SvmSearchContext context_;
  std::deque<SvmWorker> workers_;
};

}  // namespace

SvmOptions SvmSearch::options_at(std::span<const double> values) const {
  SvmOptions options = apply_axes(*this, values, with_number, copy_parameter);
  require(!options.probability, "A native search scores votes: switch probability off.");
  return options;
}

std::unique_ptr<Evaluator> make_evaluator(const SearchData& data, const SvmSearch& model,
                                          const SearchOptions& /*options*/) {
  return std::make_unique<SvmEvaluator>(data, model);
}

}  // namespace swarmsvm
