// Ask and tell, and the loop around them.
#include <algorithm>
#include <cmath>

#include "optimize/population.hpp"
#include "optimize/space.hpp"
#include "runtime/checks.hpp"
#include "runtime/stopwatch.hpp"

namespace swarmsvm {

std::unique_ptr<Optimizer> Optimizer::make(const Method& method, SearchSpace space,
                                           std::uint64_t seed) {
  check_space(space);
  return std::visit(
      [&](const auto& options) { return make_optimizer(options, std::move(space), seed); }, method);
}

const std::vector<Proposal>& Optimizer::ask() {
  if (generation_.empty()) generation_ = propose();
  return generation_;
}

void Optimizer::tell(std::span<const double> losses) {
  require(!generation_.empty(), "There is no generation to tell of: call ask first.");
  require(!losses.empty() && losses.size() <= generation_.size(), "tell takes from 1 to ",
          generation_.size(), " losses, in the order of the points asked for; got ", losses.size(),
          ".");
  std::vector<double> all(generation_.size(), std::numeric_limits<double>::infinity());
  std::optional<std::size_t> new_best;
  for (std::size_t i = 0; i < losses.size(); ++i) {
    if (!std::isnan(losses[i])) all[i] = losses[i];
    if (best_ && all[i] >= best_loss_) continue;
    new_best = i;
    best_ = generation_[i].point;
    best_loss_ = all[i];
  }
  learn(all, new_best);
  generation_.clear();
}

Minimum minimize(const BatchObjective& objective, Optimizer& optimizer, const Budget& budget,
                 const std::function<bool()>& after_generation) {
  constexpr std::size_t unlimited = std::numeric_limits<std::size_t>::max();
  const bool is_grid = optimizer.size().has_value();
  require(is_grid || budget.max_evaluations || budget.max_seconds || budget.patience,
          "The search would never end: set max_evals, max_time or patience.");
  const std::size_t max_evaluations =
      is_grid ? unlimited : budget.max_evaluations.value_or(unlimited);
  const std::size_t patience = is_grid ? unlimited : budget.patience.value_or(unlimited);
  const double max_seconds = budget.max_seconds.value_or(std::numeric_limits<double>::infinity());
  require(max_evaluations >= 1, "max_evals must be 1 or more; got 0.");
  require(patience >= 1, "patience must be 1 or more; got 0.");
  require(max_seconds > 0, "max_time must be above 0; got ", max_seconds, ".");

  const Stopwatch stopwatch;
  Minimum minimum{};
  std::size_t idle = 0;
  for (bool is_done = false; !is_done && !optimizer.ask().empty();) {
    const std::span proposals(optimizer.ask());
    const std::size_t count = std::min(proposals.size(), max_evaluations - minimum.evaluations);
    const std::vector<double> losses = objective(proposals.first(count));
    const double loss_before = optimizer.best_loss();
    optimizer.tell(losses);
    idle = optimizer.best_loss() < loss_before ? 0 : idle + 1;
    minimum.evaluations += losses.size();
    minimum.history.push_back(optimizer.best_loss());
    is_done = (after_generation && after_generation()) || minimum.evaluations >= max_evaluations ||
              idle >= patience || stopwatch.seconds() >= max_seconds || losses.size() < count;
  }
  minimum.point = optimizer.best().value_or(Point{});
  minimum.loss = optimizer.best_loss();
  return minimum;
}

}  // namespace swarmsvm
