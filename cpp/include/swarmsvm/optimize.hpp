// Optimisers that need only a function's values. All of them minimise.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <variant>
#include <vector>

#include "swarmsvm/api.hpp"

namespace swarmsvm {

/// One searched number. The optimisers move in the unit interval, which this maps to values. A
/// choice among k categories is the integers from 0 to k - 1.
struct Coordinate {
  double low = 0;
  double high = 1;
  bool is_log = false;
  /// Whole numbers from low to high, both included.
  bool is_integer = false;
  /// If given, evenly spaced quantiles of a distribution, which replace low, high and is_log.
  std::vector<double> quantiles{};
};

struct Point {
  std::vector<double> values;
  std::vector<std::uint8_t> bits;
};

struct SearchSpace {
  std::vector<Coordinate> coordinates{};
  std::size_t bits = 0;
  /// Every point has from min_ones to max_ones bits set.
  std::size_t min_ones = 0;
  std::size_t max_ones = std::numeric_limits<std::size_t>::max();
  /// A swarm starts one member here, or as near as the space allows. NaN leaves a value random.
  std::optional<Point> start{};
};

/// The bat algorithm (Yang, 2010). docs/optimizers.md has its equations.
struct Bat {
  std::size_t population = 20;
  double min_frequency = 0;
  double max_frequency = 2;
  /// What each accepted move multiplies a bat's loudness by.
  double loudness_decay = 0.9;
  /// How fast a bat's pulse rate returns to 1/2.
  double pulse_growth = 0.9;
  /// The reach of a local walk at full loudness, as a share of each range.
  double walk = 0.1;
  /// The BA+SVM paper to the letter: velocities point away from the best point, a bat moves only by
  /// beating that point, and a walk spans the whole range, flips no bit and has no given start.
  bool as_printed = false;
};

/// Bats that start afresh when they stall, and then avoid the points where they did (NB-IBA).
struct TabooBat {
  /// With `as_printed`, a bat also moves only if a draw exceeds its loudness, and kicks are
  /// positive.
  Bat bat{};
  /// Generations without gain after which the best point becomes taboo.
  std::size_t stall_limit = 9;
  /// A point this near to a taboo one in every coordinate, as a share of its range, matches it.
  double radius = 0.05;
  /// What each match so far adds to the loss of the next.
  double penalty = 0.01;
};

/// Particle swarm optimisation (Kennedy and Eberhart, 1995).
struct ParticleSwarm {
  std::size_t population = 20;
  double inertia = 0.7298;
  /// The pulls towards a particle's own best point and towards the swarm's.
  double cognitive = 1.49618;
  double social = 1.49618;
};

/// Quantum-behaved particle swarm optimisation (Sun, Feng and Xu, 2004).
struct QuantumSwarm {
  std::size_t population = 20;
  /// The reach of a jump, which goes linearly from the first value to the last and then stays.
  double first_reach = 1;
  double last_reach = 0.5;
  std::size_t cooling_generations = 50;
};

/// The artificial fish swarm algorithm. Distances are in the unit cube.
struct FishSwarm {
  std::size_t population = 10;
  /// How far a fish sees, and its longest move.
  double visual = 0.5;
  double step = 0.1;
  /// Points that a fish samples before it moves at random.
  std::size_t tries = 5;
  /// A fish that sees this share of the swarm finds it crowded.
  double crowding = 0.618;
};

/// A genetic algorithm on strings of bits, with 16 for each coordinate.
struct Genetic {
  std::size_t population = 20;
  /// The chance that two parents cross, and that a bit flips.
  double crossover = 0.8;
  double mutation = 0.01;
};

struct RandomSearch {
  std::size_t population = 20;
};

/// Every combination once, with the last coordinate varying fastest and the bits faster still.
struct GridSearch {
  /// The values tried on a coordinate that is not an integer.
  std::size_t resolution = 11;
};

using Method = std::variant<Bat, TabooBat, ParticleSwarm, RandomSearch, GridSearch, QuantumSwarm,
                            FishSwarm, Genetic>;

struct Proposal {
  Point point;
  /// The optimiser treats all losses above this alike, so any one of them may be told.
  double cutoff = std::numeric_limits<double>::infinity();
};

/// Proposes a generation of points at a time. Nothing in it depends on a budget.
class SWARMSVM_API Optimizer {
 public:
  /// Throws std::invalid_argument for an empty or malformed space, or a parameter out of range.
  [[nodiscard]] static std::unique_ptr<Optimizer> make(const Method& method, SearchSpace space,
                                                       std::uint64_t seed);
  Optimizer(const Optimizer&) = delete;
  Optimizer& operator=(const Optimizer&) = delete;
  virtual ~Optimizer() = default;

  /// The same generation until it is told; empty once a grid is exhausted.
  [[nodiscard]] const std::vector<Proposal>& ask();

  /// The losses of the generation, or of its first points. NaN counts as infinite.
  void tell(std::span<const double> losses);

  /// The first point told with the lowest loss; empty before any.
  [[nodiscard]] const std::optional<Point>& best() const { return best_; }
  [[nodiscard]] double best_loss() const { return best_loss_; }

  /// How many points there are to propose, if they can run out.
  [[nodiscard]] virtual std::optional<std::size_t> size() const { return std::nullopt; }

 protected:
  Optimizer() = default;

 private:
  [[nodiscard]] virtual std::vector<Proposal> propose() = 0;
  /// Gets a loss for every proposal, and the position of a new best point among them if there is
  /// one.
  virtual void learn(std::span<const double> losses, std::optional<std::size_t> new_best) = 0;

  std::vector<Proposal> generation_;
  std::optional<Point> best_;
  double best_loss_ = std::numeric_limits<double>::infinity();
};

/// When to stop. A grid ignores `max_evaluations` and `patience`; any other method needs a limit.
struct Budget {
  std::optional<std::size_t> max_evaluations = 1000;
  std::optional<double> max_seconds{};
  /// Generations in a row without a lower loss.
  std::optional<std::size_t> patience{};
};

struct Minimum {
  Point point;
  double loss;
  std::size_t evaluations;
  /// The lowest loss so far, after each generation.
  std::vector<double> history;
};

/// Returns a loss for each proposal. Past a time limit it may return fewer.
using BatchObjective = std::function<std::vector<double>(std::span<const Proposal>)>;

/// Runs ask and tell until the budget is spent, or `after_generation` returns true.
SWARMSVM_API Minimum minimize(const BatchObjective& objective, Optimizer& optimizer,
                              const Budget& budget,
                              const std::function<bool()>& after_generation = {});

}  // namespace swarmsvm
