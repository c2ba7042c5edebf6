#include <algorithm>
#include <cmath>
#include <limits>

#include "data/eigen_views.hpp"
#include "optimize/population.hpp"
#include "optimize/taboo_list.hpp"
#include "runtime/checks.hpp"
#include "runtime/constants.hpp"

namespace swarmsvm {
namespace {

constexpr double kInitialPulseRate = 0.5;
constexpr double kBatBitSpeed = 4;

/// Plain bats are those that never count as stalled, so that nothing becomes taboo.
class BatSwarm final : public Population {
 public:
  BatSwarm(const TabooBat& options, SearchSpace space, std::uint64_t seed)
      : Population(std::move(space), options.bat.population, seed),
        options_(options.bat),
        stall_limit_(options.stall_limit),
        penalty_(options.penalty),
        taboos_(options.bat.population, options.radius) {
    require_between("min_frequency", options_.min_frequency, 0, 100);
    require_between("max_frequency", options_.max_frequency, options_.min_frequency, 100);
    require_between("loudness_decay", options_.loudness_decay, 0, 1);
    require_positive("pulse_growth", options_.pulse_growth);
    require_between("walk", options_.walk, 0, 1);
    require(stall_limit_ >= 1, "stall_limit must be 1 or more; got 0.");
    require_between("radius", options.radius, 0, 1);
    require_between("penalty", penalty_, 0, 1e300);
    restart(!options_.as_printed);
  }

  static constexpr std::size_t kNever = std::numeric_limits<std::size_t>::max();

 private:
  void restart(bool uses_start) {
    positions_ = scatter(uses_start);
    velocity_.setZero(positions_.rows(), members());
    losses_.setConstant(members(), kInfinity);
    loudness_.setOnes(members());
    pulse_rate_.setConstant(members(), kInitialPulseRate);
    is_kicked_.setConstant(members(), false);
    leader_loss_ = kInfinity;
    generation_ = 0;
  }

  std::vector<Proposal> propose() override {
    if (generation_ == 0) {
      trials_ = positions_;
      return settle(trials_, velocity_, losses_);
    }
    const Eigen::ArrayXXd frequency =
        options_.min_frequency +
        (options_.max_frequency - options_.min_frequency) * draw(1, members());
    const double sign = options_.as_printed ? 1 : -1;
    velocity_ += (positions_.colwise() - leader_).rowwise() * (sign * frequency.row(0));
    trials_ = fly(positions_, velocity_, kBatBitSpeed);
    const Flags walks = draw(members(), 1).col(0) > pulse_rate_ && !is_kicked_;
    trials_ = walks.transpose().replicate(trials_.rows(), 1).select(walk_around_leader(), trials_);

    // Loudness decides before the evaluation whether a bat would move. One that would not can only
    // matter by beating the best point, which gives it a much lower cutoff.
    is_willing_ = draw(members(), 1).col(0) < loudness_;
    if (options_.as_printed && stall_limit_ != kNever) is_willing_ = !is_willing_;
    cutoffs_ = (is_willing_ && Flags::Constant(members(), !options_.as_printed))
                   .select(losses_, leader_loss_);
    return settle(trials_, velocity_, cutoffs_);
  }

  Eigen::ArrayXXd walk_around_leader() {
    Eigen::ArrayXXd walks = leader_.replicate(1, members());
    const double reach = (options_.as_printed ? 1 : options_.walk) * loudness_.mean();
    walks.topRows(reals()) += reach * (2 * draw(reals(), members()) - 1);
    if (!options_.as_printed) {
      auto mask = walks.bottomRows(bits());
      mask = (draw(bits(), members()) * static_cast<double>(bits()) < 1).select(1 - mask, mask);
    }
    return walks;
  }

  /// Penalises the trials that are taboo. One that cannot lead even so is kicked away.
  Eigen::ArrayXd apply_taboos(std::span<const double> told) {
    Eigen::ArrayXd losses = as_array(told);
    for (Eigen::Index m = 0; m < members(); ++m) {
      const double count = taboos_.visit(trials_.col(m));
      losses[m] += penalty_ * count;
      is_kicked_[m] = count > 0 && !(losses[m] < leader_loss_);
      if (!is_kicked_[m]) continue;
      const Eigen::ArrayXd kick = draw(velocity_.rows(), 1).col(0);
      velocity_.col(m) += options_.as_printed ? kick : 2 * kick - 1;
    }
    return losses;
  }

  void learn(std::span<const double> told, std::optional<std::size_t> /*new_best*/) override {
    const Eigen::ArrayXd losses = apply_taboos(told);
    const Eigen::Index best = std::min_element(losses.begin(), losses.end()) - losses.begin();
    ++stalled_;
    if (generation_ == 0 || losses[best] < leader_loss_) {
      leader_ = trials_.col(best);
      leader_loss_ = losses[best];
      stalled_ = 0;
    }
    if (generation_ == 0) {
      positions_ = trials_;
      losses_ = losses;
    } else {
      const Flags moves = is_willing_ && losses <= cutoffs_;
      const double pulse_rate =
          kInitialPulseRate * (1 - std::exp(-options_.pulse_growth * generation_));
      positions_ = moves.transpose().replicate(trials_.rows(), 1).select(trials_, positions_);
      losses_ = moves.select(losses, losses_);
      loudness_ = moves.select(options_.loudness_decay * loudness_, loudness_);
      pulse_rate_ = moves.select(pulse_rate, pulse_rate_);
    }
    ++generation_;
    if (stalled_ < stall_limit_) return;
    taboos_.add(leader_);
    restart(false);
  }

  using Flags = Eigen::Array<bool, Eigen::Dynamic, 1>;

  Bat options_;
  std::size_t stall_limit_;
  double penalty_;
  TabooList taboos_;
  std::size_t stalled_ = 0;
  double generation_ = 0;  ///< Since the last restart.
  Eigen::ArrayXXd positions_;
  Eigen::ArrayXXd velocity_;
  Eigen::ArrayXd losses_;
  Eigen::ArrayXd loudness_;
  Eigen::ArrayXd pulse_rate_;
  Eigen::ArrayXd leader_;
  double leader_loss_ = kInfinity;
  Eigen::ArrayXXd trials_;
  Eigen::ArrayXd cutoffs_;
  Flags is_willing_;
  Flags is_kicked_;
};

}  // namespace

std::unique_ptr<Optimizer> make_optimizer(const Bat& options, SearchSpace space,
                                          std::uint64_t seed) {
  return std::make_unique<BatSwarm>(TabooBat{options, BatSwarm::kNever}, std::move(space), seed);
}

std::unique_ptr<Optimizer> make_optimizer(const TabooBat& options, SearchSpace space,
                                          std::uint64_t seed) {
  return std::make_unique<BatSwarm>(options, std::move(space), seed);
}

}  // namespace swarmsvm
