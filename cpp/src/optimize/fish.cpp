// The artificial fish swarm. A fish's turn takes up to 13 evaluations, each of which depends on the
// last. So every fish goes through its turns at its own pace, with one point to a generation.
#include <algorithm>
#include <cmath>

#include "optimize/population.hpp"
#include "runtime/checks.hpp"
#include "runtime/constants.hpp"

namespace swarmsvm {
namespace {

class School final : public Population {
 public:
  School(const FishSwarm& options, SearchSpace space, std::uint64_t seed)
      : Population(std::move(space), options.population, seed),
        options_(options),
        positions_(scatter(true)),
        trials_(positions_),
        losses_(Eigen::ArrayXd::Constant(members(), kInfinity)),
        fish_(options.population) {}

 private:
  struct Fish {
    /// Whether its trial is where it goes, and not just a point that it looks at.
    bool is_moving = true;
    bool gathers_next = true;
    std::size_t tries = 0;
  };

  std::vector<Proposal> propose() override {
    Eigen::ArrayXd cutoffs = losses_;
    for (Eigen::Index m = 0; m < members(); ++m) {
      if (fish(m).is_moving) cutoffs[m] = kInfinity;
    }
    const Eigen::ArrayXXd preference = trials_;
    trials_.bottomRows(bits()) =
        (draw(bits(), members()) < trials_.bottomRows(bits())).cast<double>();
    return settle(trials_, preference, cutoffs);
  }

  void learn(std::span<const double> losses, std::optional<std::size_t> /*new_best*/) override {
    for (Eigen::Index m = 0; m < members(); ++m) {
      if (!fish(m).is_moving) continue;
      positions_.col(m) = trials_.col(m);
      losses_[m] = losses[static_cast<std::size_t>(m)];
    }
    for (Eigen::Index m = 0; m < members(); ++m) {
      if (fish(m).is_moving) {
        begin_behaviour(m);
      } else if (losses[static_cast<std::size_t>(m)] < losses_[m]) {
        move_towards(m, trials_.col(m));
      } else {
        prey(m);
      }
    }
  }

  Fish& fish(Eigen::Index m) { return fish_[static_cast<std::size_t>(m)]; }

  /// The share of bits that differ counts as one more coordinate.
  [[nodiscard]] double length_of(const Eigen::ArrayXd& move) const {
    const double share = bits() > 0 ? move.tail(bits()).abs().mean() : 0;
    return std::sqrt(move.head(reals()).square().sum() + share * share);
  }

  /// By turns, a fish gathers at the centre of those that it sees, and follows the best of them.
  void begin_behaviour(Eigen::Index m) {
    Eigen::ArrayXd sum = Eigen::ArrayXd::Zero(positions_.rows());
    double seen = 0;
    Eigen::Index leader = m;
    for (Eigen::Index other = 0; other < members(); ++other) {
      if (other == m || length_of(positions_.col(other) - positions_.col(m)) > options_.visual)
        continue;
      sum += positions_.col(other);
      ++seen;
      if (losses_[other] < losses_[leader]) leader = other;
    }
    const bool gathers = fish(m).gathers_next;
    fish(m) = {.is_moving = false, .gathers_next = !gathers, .tries = 0};
    const bool has_room = seen > 0 && seen < options_.crowding * static_cast<double>(members());
    if (has_room && gathers) {
      trials_.col(m) = sum / seen;
    } else if (has_room && leader != m) {
      move_towards(m, positions_.col(leader));
    } else {
      prey(m);
    }
  }

  /// Looks at a random point in sight or, with no tries left, moves towards one.
  void prey(Eigen::Index m) {
    Eigen::ArrayXd target = positions_.col(m);
    const double reach =
        options_.visual / std::sqrt(static_cast<double>(std::max<Eigen::Index>(reals(), 1)));
    target.head(reals()) += reach * (2 * draw(reals(), 1) - 1);
    auto mask = target.tail(bits());
    mask = (draw(bits(), 1) * static_cast<double>(bits()) < 1).select(1 - mask, mask);
    trials_.col(m) = target;
    if (fish(m).tries++ == options_.tries) move_towards(m, target);
  }

  /// A bit has no part way, so it becomes the target's with a chance of 1/2.
  void move_towards(Eigen::Index m, const Eigen::ArrayXd& target) {
    Eigen::ArrayXd move = target - positions_.col(m);
    const double distance = std::sqrt(move.head(reals()).square().sum());
    const double length = options_.step * draw(1, 1)(0);
    if (distance > length) move.head(reals()) *= length / distance;
    move.tail(bits()) /= 2;
    trials_.col(m) = positions_.col(m) + move;
    fish(m).is_moving = true;
  }

  FishSwarm options_;
  Eigen::ArrayXXd positions_;
  Eigen::ArrayXXd trials_;  ///< Until it is proposed, a bit holds its chance of being 1.
  Eigen::ArrayXd losses_;
  std::vector<Fish> fish_;
};

}  // namespace

std::unique_ptr<Optimizer> make_optimizer(const FishSwarm& options, SearchSpace space,
                                          std::uint64_t seed) {
  require_positive("visual", options.visual);
  require_positive("step", options.step);
  require_between("crowding", options.crowding, 0, 1);
  require_between("population", static_cast<double>(options.population), 1, 1e4);
  return std::make_unique<School>(options, std::move(space), seed);
}

}  // namespace swarmsvm
