// FalkModel: each query goes to one local model.
#include <algorithm>
#include <array>
#include <cmath>
#include <functional>

#include "data/eigen_views.hpp"
#include "data/row_lists.hpp"
#include "data/validation.hpp"
#include "models/falk/local_answers.hpp"
#include "neighbors/neighbors.hpp"
#include "runtime/checks.hpp"
#include "runtime/lazy.hpp"

namespace swarmsvm {
namespace {

constexpr const char* kMisfit = "The parts of the model do not fit together.";

bool are_below(std::span<const Index> values, std::size_t limit) {
  return std::ranges::all_of(values, [=](Index value) { return value < limit; });
}

void check_model(const LocalSvm& model, const FalkSolution& s, std::size_t points) {
  const std::size_t machines = model.classes.size() * (model.classes.size() - 1) / 2;
  require(
      !model.classes.empty() && are_below(model.classes, s.classes.size()) &&
          std::ranges::adjacent_find(model.classes, std::greater_equal{}) == model.classes.end() &&
          are_below(model.support, points) && model.intercepts.size() == machines &&
          model.coefficients.row_starts.size() == machines + 1 &&
          model.sigmoid_slopes.size() == (s.has_probabilities ? machines : 0) &&
          model.sigmoid_offsets.size() == model.sigmoid_slopes.size() && model.rows >= 1 &&
          model.gamma >= 0 && std::isfinite(model.gamma) && as_array(model.intercepts).allFinite(),
      kMisfit);
  check_values(model.coefficients.view(model.support.size()));
}

void check_solution(const FalkSolution& s) {
  check_kernel(s.kernel);
  require(s.features >= 1 && s.features <= kMaxSide, kMisfit);
  const DataView points = s.points.view(s.features);
  require(s.classes.size() >= 2 && !s.models.empty() && s.centers.size() == s.models.size() &&
              s.kernel.type != KernelType::precomputed &&
              s.center_points.size() == s.models.size() &&
              are_below(s.center_points, points.rows()) &&
              are_below(s.model_of_point, s.models.size()) &&
              (s.model_of_point.empty() || s.model_of_point.size() == points.rows()),
          kMisfit);
  check_values(points);
  for (const LocalSvm& model : s.models) check_model(model, s, points.rows());
}

}  // namespace

struct FalkModel::State {
  /// What predictions need besides the solution.
  struct Lookup {
    StoredRows centers;
    /// Of all points or, where the nearest centre decides, of those.
    std::unique_ptr<Neighbors> index;
    KernelSpace space;
  };

  State(FalkSolution given, std::unique_ptr<Neighbors> index) : solution(std::move(given)) {
    if (index) lookup_.get([&](Lookup& made) { made.index = std::move(index); });
  }

  [[nodiscard]] bool routes_by_center() const { return solution.model_of_point.empty(); }

  const Lookup& lookup(Run& run) const {
    return lookup_.get([&](Lookup& made) { prepare(made, run); });
  }

  void prepare(Lookup& made, Run& run) const {
    DataView points = solution.points.view(solution.features);
    if (routes_by_center()) {
      if (is_euclidean(solution.kernel)) {
        made.space.assign_distances(points);
      } else {
        made.space.assign(points, solution.kernel);
      }
      made.centers.assign(points, solution.center_points);
      points = made.centers.view(solution.features);
    }
    made.index = Neighbors::make(points, solution.kernel, run);
  }

  [[nodiscard]] std::vector<Index> route(const DataView& x, Run& run) const {
    if (solution.models.size() == 1) return std::vector<Index>(x.rows());
    std::vector<Index> found = lookup(run).index->find(x, all_indices(x.rows()), 1, run);
    for (Index& point : found) point = routes_by_center() ? point : solution.model_of_point[point];
    return found;
  }

  /// Fills a matrix of `width` values per row of x, through fill(answers, query, its row).
  template <class T, class Fill>
  std::vector<T> map_rows(const DataView& x, std::size_t width, const Execution& execution,
                          Fill fill) const {
    check_queries(x, solution.features, width * sizeof(T) + 4 * sizeof(Index));
    std::vector<T> out(x.rows() * width);
    Run run(execution);
    const falk::Errands errands(route(x, run));
    const KernelSpace& space = routes_by_center() ? lookup(run).space : lookup(run).index->space();
    std::vector<falk::LocalAnswers> workspaces(std::min(run.threads(), errands.list().size()));
    run.parallel_for(errands.list().size(), [&](std::size_t e, std::size_t worker) {
      const auto [model, rows] = errands.list()[e];
      workspaces[worker].ask(solution.models[model], solution.kernel.type, space, x, rows, run);
      for (std::size_t q = 0; q < rows.size(); ++q) {
        fill(workspaces[worker], q, std::span(out).subspan(rows[q] * width, width));
      }
    });
    return out;
  }

  FalkSolution solution;

 private:
  Lazy<Lookup> lookup_;
};

FalkModel::FalkModel(FalkSolution solution) : FalkModel(std::move(solution), nullptr) {
  check_solution(state_->solution);
}

FalkModel::FalkModel(FalkSolution solution, std::unique_ptr<Neighbors> index)
    : state_(std::make_shared<State>(std::move(solution), std::move(index))) {}

const FalkSolution& FalkModel::solution() const { return state_->solution; }

std::vector<Index> FalkModel::route(const DataView& x, const Execution& execution) const {
  check_queries(x, solution().features, 2 * sizeof(Index));
  Run run(execution);
  return state_->route(x, run);
}

std::vector<Index> FalkModel::predict(const DataView& x, const Execution& execution) const {
  const FalkSolution& s = solution();
  return state_->map_rows<Index>(
      x, 1, execution, [&](const auto& answers, std::size_t q, auto out) {
        out[0] = s.classes[answers.winner(q)];
        if (!s.has_probabilities) return;
        std::vector<double> p(s.classes.size());
        answers.write_probabilities(q, p);
        out[0] = s.classes[static_cast<std::size_t>(std::ranges::max_element(p) - p.begin())];
      });
}

std::vector<double> FalkModel::decision_values(const DataView& x,
                                               const Execution& execution) const {
  require(solution().classes.size() == 2, "The model has more than two classes: use class_scores.");
  return state_->map_rows<double>(x, 1, execution,
                                  [&](const auto& answers, std::size_t q, auto out) {
                                    out[0] = answers.decision_value(q);
                                    if (!solution().has_probabilities) return;
                                    std::array<double, 2> p{};
                                    answers.write_probabilities(q, p);
                                    out[0] = std::log(p[1] / p[0]);
                                  });
}

std::vector<double> FalkModel::class_scores(const DataView& x, const Execution& execution) const {
  if (solution().has_probabilities) {
    std::vector<double> scores = probabilities(x, execution);
    for (double& score : scores) score = std::log(score);
    return scores;
  }
  return state_->map_rows<double>(
      x, solution().classes.size(), execution,
      [](const auto& answers, std::size_t q, auto out) { answers.write_scores(q, out); });
}

std::vector<double> FalkModel::probabilities(const DataView& x, const Execution& execution) const {
  require(solution().has_probabilities,
          "The model has no probabilities: fit it with probability=True.");
  return state_->map_rows<double>(
      x, solution().classes.size(), execution,
      [](const auto& answers, std::size_t q, auto out) { answers.write_probabilities(q, out); });
}

}  // namespace swarmsvm
