// Particle swarms: the classic one and the quantum-behaved one.
#include <algorithm>
#include <cmath>
#include <limits>

#include "data/eigen_views.hpp"
#include "optimize/population.hpp"
#include "runtime/checks.hpp"

namespace swarmsvm {
namespace {

constexpr double kParticleBitSpeed = 6;

/// Members that remember their own best points.
class Particles : public Population {
 protected:
  Particles(SearchSpace space, std::size_t count, std::uint64_t seed)
      : Population(std::move(space), count, seed),
        positions_(scatter(true)),
        own_best_(positions_),
        own_losses_(Eigen::ArrayXd::Constant(members(), std::numeric_limits<double>::infinity())) {}

  Eigen::ArrayXXd positions_;
  Eigen::ArrayXXd own_best_;
  Eigen::ArrayXd own_losses_;
  Eigen::ArrayXd leader_;

 private:
  void learn(std::span<const double> told, std::optional<std::size_t> new_best) final {
    const auto losses = as_array(told);
    if (new_best) leader_ = positions_.col(static_cast<Eigen::Index>(*new_best));
    const auto improves = (losses < own_losses_).transpose().replicate(positions_.rows(), 1);
    own_best_ = improves.select(positions_, own_best_);
    own_losses_ = own_losses_.min(losses);
  }
};

class FlyingParticles final : public Particles {
 public:
  FlyingParticles(const ParticleSwarm& options, SearchSpace space, std::uint64_t seed)
      : Particles(std::move(space), options.population, seed),
        options_(options),
        velocity_(Eigen::ArrayXXd::Zero(positions_.rows(), members())) {}

 private:
  std::vector<Proposal> propose() override {
    if (best()) {
      const Eigen::Index rows = positions_.rows();
      velocity_ *= options_.inertia;
      velocity_ += options_.cognitive * draw(rows, members()) * (own_best_ - positions_);
      velocity_ -= options_.social * draw(rows, members()) * (positions_.colwise() - leader_);
      positions_ = fly(positions_, velocity_, kParticleBitSpeed);
      velocity_ = (positions_ < 0 || positions_ > 1).select(0, velocity_);
    }
    return settle(positions_, velocity_, own_losses_);
  }

  ParticleSwarm options_;
  Eigen::ArrayXXd velocity_;
};

class JumpingParticles final : public Particles {
 public:
  JumpingParticles(const QuantumSwarm& options, SearchSpace space, std::uint64_t seed)
      : Particles(std::move(space), options.population, seed), options_(options) {}

 private:
  std::vector<Proposal> propose() override {
    if (best()) {
      const double age =
          std::min(1.0, jumps_++ / static_cast<double>(options_.cooling_generations));
      const double reach = std::lerp(options_.first_reach, options_.last_reach, age);
      const Eigen::Index rows = positions_.rows();
      const Eigen::ArrayXd mean = own_best_.rowwise().mean();
      Eigen::ArrayXXd jump = reach * (positions_.colwise() - mean).abs();
      jump *= (1 - draw(rows, members())).log();
      jump *= (draw(rows, members()) - 0.5).sign();
      positions_ = own_best_ - draw(rows, members()) * (own_best_.colwise() - leader_) + jump;
    }
    const Eigen::ArrayXXd preference = positions_;
    positions_.bottomRows(bits()) = (preference.bottomRows(bits()) > 0.5).cast<double>();
    return settle(positions_, preference, own_losses_);
  }

  QuantumSwarm options_;
  double jumps_ = 0;
};

}  // namespace

std::unique_ptr<Optimizer> make_optimizer(const ParticleSwarm& options, SearchSpace space,
                                          std::uint64_t seed) {
  require_between("inertia", options.inertia, 0, 2);
  require_between("cognitive", options.cognitive, 0, 10);
  require_between("social", options.social, 0, 10);
  return std::make_unique<FlyingParticles>(options, std::move(space), seed);
}

std::unique_ptr<Optimizer> make_optimizer(const QuantumSwarm& options, SearchSpace space,
                                          std::uint64_t seed) {
  require_between("first_reach", options.first_reach, 0, 10);
  require_between("last_reach", options.last_reach, 0, 10);
  require(options.cooling_generations >= 1, "cooling_generations must be 1 or more; got 0.");
  return std::make_unique<JumpingParticles>(options, std::move(space), seed);
}

}  // namespace swarmsvm
