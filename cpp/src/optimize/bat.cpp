#include <cmath>
#include <limits>

#include "data/eigen_views.hpp"
#include "optimize/population.hpp"
#include "runtime/checks.hpp"

namespace swarmsvm {
namespace {

constexpr double kInitialPulseRate = 0.5;
constexpr double kBitVelocityLimit = 4;

class BatSwarm final : public Population {
 public:
  BatSwarm(const Bat& options, SearchSpace space, std::uint64_t seed)
      : Population(std::move(space), options.population, seed),
        options_(options),
        positions_(scatter(!options.as_printed)),
        velocity_(Eigen::ArrayXXd::Zero(positions_.rows(), members())),
        losses_(Eigen::ArrayXd::Constant(members(), std::numeric_limits<double>::infinity())),
        loudness_(Eigen::ArrayXd::Ones(members())),
        pulse_rate_(Eigen::ArrayXd::Constant(members(), kInitialPulseRate)) {}

 private:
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
    trials_ = fly(positions_, velocity_, kBitVelocityLimit);
    const Flags walks = draw(members(), 1).col(0) > pulse_rate_;
    trials_ = walks.transpose().replicate(trials_.rows(), 1).select(walk_around_leader(), trials_);

    // Loudness decides before the evaluation whether a bat would move. One that would not can only
    // matter by beating the best point, which gives it a much lower cutoff.
    is_willing_ = draw(members(), 1).col(0) < loudness_;
    cutoffs_ = (is_willing_ && Flags::Constant(members(), !options_.as_printed))
                   .select(losses_, best_loss());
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

  void learn(std::span<const double> told, std::optional<std::size_t> new_best) override {
    const auto losses = as_array(told);
    if (new_best) leader_ = trials_.col(static_cast<Eigen::Index>(*new_best));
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
  }

  using Flags = Eigen::Array<bool, Eigen::Dynamic, 1>;

  Bat options_;
  double generation_ = 0;
  Eigen::ArrayXXd positions_;
  Eigen::ArrayXXd velocity_;
  Eigen::ArrayXd losses_;
  Eigen::ArrayXd loudness_;
  Eigen::ArrayXd pulse_rate_;
  Eigen::ArrayXd leader_;
  Eigen::ArrayXXd trials_;
  Eigen::ArrayXd cutoffs_;
  Flags is_willing_;
};

}  // namespace

std::unique_ptr<Optimizer> make_optimizer(const Bat& options, SearchSpace space,
                                          std::uint64_t seed) {
  require_between("min_frequency", options.min_frequency, 0, 100);
  require_between("max_frequency", options.max_frequency, options.min_frequency, 100);
  require_between("loudness_decay", options.loudness_decay, 0, 1);
  require_positive("pulse_growth", options.pulse_growth);
  require_between("walk", options.walk, 0, 1);
  return std::make_unique<BatSwarm>(options, std::move(space), seed);
}

}  // namespace swarmsvm
