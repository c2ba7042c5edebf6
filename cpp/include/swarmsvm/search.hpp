// Tuning and feature selection by cross-validation.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "swarmsvm/api.hpp"
#include "swarmsvm/execution.hpp"
#include "swarmsvm/falk.hpp"
#include "swarmsvm/matrix.hpp"
#include "swarmsvm/metric.hpp"
#include "swarmsvm/naive_bayes.hpp"
#include "swarmsvm/optimize.hpp"
#include "swarmsvm/preprocess.hpp"
#include "swarmsvm/svm.hpp"
#include "swarmsvm/twin.hpp"

namespace swarmsvm {

struct Fold {
  std::vector<Index> train;
  std::vector<Index> test;
};

/// Shuffled folds, in each of which every class has about its share of the rows. For regression,
/// give every row the label 0.
[[nodiscard]] SWARMSVM_API std::vector<Fold> stratified_folds(std::span<const Index> labels,
                                                              std::size_t count = 5,
                                                              std::uint64_t seed = 0);

struct FoldScore {
  /// NaN for a fold that was not run.
  double score = std::numeric_limits<double>::quiet_NaN();
  double fit_seconds = std::numeric_limits<double>::quiet_NaN();
  double score_seconds = std::numeric_limits<double>::quiet_NaN();
  bool converged = true;
  /// Why the fold failed; empty if it did not.
  std::string error{};
  /// Of further metrics, by name. They are reported, and do not steer the search.
  std::map<std::string, double> other_scores{};
};

/// Scores a fold from the label and the decision value of each test row. The value is the
/// prediction in regression, and has a meaning only for two classes otherwise. Any thread may call.
using PredictionScorer = std::function<FoldScore(std::size_t fold, std::span<const Index> labels,
                                                 std::span<const double> values)>;

struct SearchData {
  /// The raw table, before any preprocessing. A sparse one takes only steps that keep its zeros:
  /// ScaleByMaximum, and Standardize without centring. Naive Bayes and ranked selection need a
  /// dense one.
  DataView x;
  /// Classification has labels, and regression has targets.
  std::span<const Index> labels{};
  std::span<const double> targets{};
  std::vector<Fold> folds;
  /// By row, for fitting and for scoring; either may be empty.
  std::span<const double> fit_weights{};
  std::span<const double> score_weights{};
  /// Fitted on the training rows of each fold.
  Preprocessing preprocessing{};
  /// Reported beside the model's own metric.
  std::map<std::string, Metric> other_metrics{};
  /// If given, it replaces the metrics. It has no known best score, so no candidate is abandoned.
  PredictionScorer scorer{};
};

enum class Selection : std::uint8_t {
  none,
  /// A candidate names a ranking and a length. Each fold ranks the features on its training rows.
  ranked,
  /// A candidate has a bit for each feature.
  free,
};

/// A byte for each column of the raw table: whether it is used.
using Mask = std::vector<std::uint8_t>;

struct Trial {
  /// One for each searched coordinate.
  std::vector<double> values;
  /// With ranked selection, what the candidate's ranking and length give on all rows.
  Mask support;
  std::vector<FoldScore> folds;
  /// NaN if the trial was abandoned.
  double mean_score = std::numeric_limits<double>::quiet_NaN();
  /// (1 - penalty) * mean_score + penalty * the share of features left out. For an abandoned trial,
  /// an upper bound on that.
  double fitness = std::numeric_limits<double>::quiet_NaN();
  /// Its first folds showed that it could not affect the search.
  bool abandoned = false;
  /// A trial whose solver stopped short on any fold ranks behind all that converged.
  bool converged = true;
};

struct Generation {
  /// Trials so far.
  std::size_t evaluations;
  std::size_t best_trial;
  double seconds;
};

struct SearchResult {
  std::vector<Trial> trials;
  /// The first of the fittest.
  std::size_t best_trial = 0;
  std::vector<Generation> history;
};

struct SearchOptions {
  std::vector<Coordinate> coordinates{};
  /// Where one member of a swarm starts, with all features; may be empty.
  std::vector<double> start{};
  /// A coordinate whose value is divided by the share of features in use: gamma, whose good values
  /// rise as features are dropped.
  std::optional<std::size_t> inverse_to_features{};
  Method method = Bat{};
  Budget budget{};
  Selection selection = Selection::none;
  double feature_penalty = 0;
  std::size_t max_features = std::numeric_limits<std::size_t>::max();
  std::uint64_t seed = 0;
  /// The score of a fold that fails. Without one, the failure is thrown.
  std::optional<double> error_score = std::numeric_limits<double>::quiet_NaN();
  /// Switching it off costs time and changes nothing but the trials that would be abandoned.
  bool abandons = true;
  /// Called after each generation; true stops the search.
  std::function<bool(const SearchResult&)> callback{};
  /// Called with the heartbeat: the trials so far, and how many there will be if that is known.
  std::function<void(double, std::optional<std::size_t>)> progress{};
};

enum class SvmParameter : std::uint8_t {
  c,
  nu,
  epsilon,
  gamma,
  kernel,
  degree,
  coef0,
  tolerance,
  max_iterations,
  shrinking,
  class_weights,
  break_ties,
  /// Every option at once.
  all,
};

/// What a coordinate sets.
struct SvmAxis {
  SvmParameter parameter;
  /// If given, the coordinate counts through these, and the parameter is copied from the one it
  /// picks. Otherwise the coordinate's value is the parameter's.
  std::vector<SvmOptions> choices{};
};

struct SWARMSVM_API SvmSearch {
  /// What no axis sets. `probability` must be off.
  SvmOptions base{};
  /// One for each coordinate.
  std::vector<SvmAxis> axes;
  /// It also decides between classification and regression.
  Metric metric = Metric::accuracy;
  /// For Metric::f1.
  Index positive_class = 1;
  /// The working memory of all threads together. Fewer threads run if it cannot hold them all.
  double memory_megabytes = 2048;

  /// The options of a trial.
  [[nodiscard]] SvmOptions options_at(std::span<const double> values) const;
};

/// Throws std::invalid_argument, with the first reason, if every candidate fails.
[[nodiscard]] SWARMSVM_API SearchResult search_svm(const SearchData& data, const SvmSearch& model,
                                                   const SearchOptions& options,
                                                   const Execution& execution = {});

enum class TwinParameter : std::uint8_t {
  c1,
  c2,
  /// Of both halves.
  ridge,
  gamma,
  kernel,
  degree,
  coef0,
  loss,
  basis_size,
  directions,
  is_geometric,
  tolerance,
  class_weights,
  /// Every option at once.
  all,
};

/// As SvmAxis.
struct TwinAxis {
  TwinParameter parameter;
  std::vector<TwinOptions> choices{};
};

/// As SvmSearch.
struct SWARMSVM_API TwinSearch {
  TwinOptions base{};
  std::vector<TwinAxis> axes;
  Metric metric = Metric::accuracy;
  Index positive_class = 1;
  double memory_megabytes = 2048;

  [[nodiscard]] TwinOptions options_at(std::span<const double> values) const;
};

/// A factorisation serves every C. A grid solves each half once for each value of its own C.
[[nodiscard]] SWARMSVM_API SearchResult search_twin(const SearchData& data, const TwinSearch& model,
                                                    const SearchOptions& options,
                                                    const Execution& execution = {});

enum class FalkParameter : std::uint8_t {
  c,
  nu,
  gamma,
  gamma_quantile,
  balance,
  neighbors,
  route,
  kernel,
  degree,
  coef0,
  /// Every option at once.
  all,
};

/// As SvmAxis.
struct FalkAxis {
  FalkParameter parameter;
  std::vector<FalkOptions> choices{};
};

/// As SvmSearch.
struct SWARMSVM_API FalkSearch {
  FalkOptions base{};
  std::vector<FalkAxis> axes;
  Metric metric = Metric::accuracy;
  Index positive_class = 1;
  double memory_megabytes = 2048;

  [[nodiscard]] FalkOptions options_at(std::span<const double> values) const;
};

/// Candidates share their neighbourhoods, and fit only the models that a test row goes to.
[[nodiscard]] SWARMSVM_API SearchResult search_falk(const SearchData& data, const FalkSearch& model,
                                                    const SearchOptions& options,
                                                    const Execution& execution = {});

struct NaiveBayesSearch {
  NaiveBayesOptions options{};
  Metric metric = Metric::accuracy;
  /// For Metric::f1.
  Index positive_class = 1;
};

/// Searches features only. Of the preprocessing, only the ranking reads `categorical`.
[[nodiscard]] SWARMSVM_API SearchResult search_naive_bayes(const SearchData& data,
                                                           const NaiveBayesSearch& model,
                                                           const SearchOptions& options,
                                                           const Execution& execution = {});

/// What a candidate asks of a model.
struct Candidate {
  std::vector<double> values;
  /// One for all folds, or one for each.
  std::vector<Mask> masks;

  [[nodiscard]] const Mask& mask_of(std::size_t fold) const {
    return masks[masks.size() > 1 ? fold : 0];
  }
};

/// Scores each candidate on each fold.
using CandidateScorer =
    std::function<std::vector<std::vector<FoldScore>>(const std::vector<Candidate>&)>;

/// The same search over any model. Only ranked selection reads the values of `data.x` and the
/// labels or targets.
[[nodiscard]] SWARMSVM_API SearchResult search_with(const CandidateScorer& scorer,
                                                    const SearchData& data,
                                                    const SearchOptions& options,
                                                    const Execution& execution = {});

/// A generation's new candidates, or some of them.
struct Request {
  std::vector<Candidate> candidates;
  /// By candidate: the mean score below which it cannot affect the search.
  std::vector<double> needed_means;
  /// The hardest first.
  std::vector<Index> fold_order;
  /// Whether they are of a grid.
  bool is_exhaustive = false;
  /// After this long no more candidates start; the first one always does.
  double seconds = std::numeric_limits<double>::infinity();
};

/// By candidate and fold; empty where a fold was not run.
using Answer = std::vector<std::vector<std::optional<FoldScore>>>;

/// Any of the searches above, with its loop and its evaluation apart. An answer follows from its
/// request alone, so a relay may take it from a file, or from this search on another machine. It
/// serves one call at a time, and keeps the views that are in `data`.
class SWARMSVM_API Search {
 public:
  using Model = std::variant<SvmSearch, TwinSearch, FalkSearch, NaiveBayesSearch, CandidateScorer>;
  using Relay = std::function<Answer(const Request&)>;

  Search(SearchData data, Model model, SearchOptions options);
  Search(const Search&) = delete;
  Search& operator=(const Search&) = delete;
  ~Search();

  /// Without a relay, it evaluates here.
  [[nodiscard]] SearchResult run(const Relay& relay = {}, const Execution& execution = {});

  [[nodiscard]] Answer evaluate(const Request& request, const Execution& execution = {});

  /// The candidates, in groups that start from each other. Their answer stays the same in any
  /// request that has the whole group in this order.
  [[nodiscard]] std::vector<std::vector<std::size_t>> groups(const Request& request) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace swarmsvm
