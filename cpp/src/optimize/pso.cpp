#include <limits>

#include "data/eigen_views.hpp"
#include "optimize/population.hpp"
#include "runtime/checks.hpp"

namespace swarmsvm {
namespace {

constexpr double kBitVelocityLimit = 6;

class Particles final : public Population {
 public:
  Particles(const ParticleSwarm& options, SearchSpace space, std::uint64_t seed)
      : Population(std::move(space), options.population, seed),
        options_(options),
        positions_(scatter(true)),
        velocity_(Eigen::ArrayXXd::Zero(positions_.rows(), members())),
        own_best_(positions_),
        own_losses_(Eigen::ArrayXd::Constant(members(), std::numeric_limits<double>::infinity())) {}

 private:
  std::vector<Proposal> propose() override {
    if (best()) {
      const Eigen::Index rows = positions_.rows();
      velocity_ *= options_.inertia;
      velocity_ += options_.cognitive * draw(rows, members()) * (own_best_ - positions_);
      velocity_ -= options_.social * draw(rows, members()) * (positions_.colwise() - leader_);
      positions_ = fly(positions_, velocity_, kBitVelocityLimit);
      velocity_ = (positions_ < 0 || positions_ > 1).select(0, velocity_);
    }
    return settle(positions_, velocity_, own_losses_);
  }

  void learn(std::span<const double> told, std::optional<std::size_t> new_best) override {
    const auto losses = as_array(told);
    if (new_best) leader_ = positions_.col(static_cast<Eigen::Index>(*new_best));
    const auto improves = (losses < own_losses_).transpose().replicate(positions_.rows(), 1);
    own_best_ = improves.select(positions_, own_best_);
    own_losses_ = own_losses_.min(losses);
  }

  ParticleSwarm options_;
  Eigen::ArrayXXd positions_;
  Eigen::ArrayXXd velocity_;
  Eigen::ArrayXXd own_best_;
  Eigen::ArrayXd own_losses_;
  Eigen::ArrayXd leader_;
};

}  // namespace

std::unique_ptr<Optimizer> make_optimizer(const ParticleSwarm& options, SearchSpace space,
                                          std::uint64_t seed) {
  require_between("inertia", options.inertia, 0, 2);
  require_between("cognitive", options.cognitive, 0, 10);
  require_between("social", options.social, 0, 10);
  return std::make_unique<Particles>(options, std::move(space), seed);
}

}  // namespace swarmsvm
