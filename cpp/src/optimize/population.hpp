// What the methods that move a population have in common.
#pragma once

#include <Eigen/Core>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "runtime/random.hpp"
#include "swarmsvm/optimize.hpp"

namespace swarmsvm {

/// Positions have a column per member: its coordinates in the unit cube, then its bits as 0 or 1.
class Population : public Optimizer {
 protected:
  Population(SearchSpace space, std::size_t members, std::uint64_t seed);

  [[nodiscard]] Eigen::Index members() const { return members_; }
  [[nodiscard]] Eigen::Index reals() const {
    return static_cast<Eigen::Index>(space_.coordinates.size());
  }
  [[nodiscard]] Eigen::Index bits() const { return static_cast<Eigen::Index>(space_.bits); }

  /// Uniform draws from [0, 1).
  [[nodiscard]] Eigen::ArrayXXd draw(Eigen::Index rows, Eigen::Index columns);

  /// Uniform positions; with `uses_start`, the first is the space's start.
  [[nodiscard]] Eigen::ArrayXXd scatter(bool uses_start);

  /// Limits the velocity, and returns where it leads: a coordinate adds it, and a bit is set with
  /// the probability sigmoid(velocity).
  [[nodiscard]] Eigen::ArrayXXd fly(const Eigen::ArrayXXd& positions, Eigen::ArrayXXd& velocity,
                                    double bit_limit);

  /// Moves the positions into the space, and returns their points. Where a mask has too many or too
  /// few bits, those that `preference` favours are the ones set.
  [[nodiscard]] std::vector<Proposal> settle(Eigen::ArrayXXd& positions,
                                             const Eigen::ArrayXXd& preference,
                                             const Eigen::ArrayXd& cutoffs);

 private:
  void repair_mask(Eigen::Ref<Eigen::ArrayXd> mask,
                   const Eigen::Ref<const Eigen::ArrayXd>& preference);

  SearchSpace space_;
  Eigen::Index members_;
  Random random_;
};

[[nodiscard]] std::unique_ptr<Optimizer> make_optimizer(const Bat&, SearchSpace,
                                                        std::uint64_t seed);
[[nodiscard]] std::unique_ptr<Optimizer> make_optimizer(const TabooBat&, SearchSpace,
                                                        std::uint64_t seed);
[[nodiscard]] std::unique_ptr<Optimizer> make_optimizer(const ParticleSwarm&, SearchSpace,
                                                        std::uint64_t seed);
[[nodiscard]] std::unique_ptr<Optimizer> make_optimizer(const QuantumSwarm&, SearchSpace,
                                                        std::uint64_t seed);
[[nodiscard]] std::unique_ptr<Optimizer> make_optimizer(const FishSwarm&, SearchSpace,
                                                        std::uint64_t seed);
[[nodiscard]] std::unique_ptr<Optimizer> make_optimizer(const Genetic&, SearchSpace,
                                                        std::uint64_t seed);
[[nodiscard]] std::unique_ptr<Optimizer> make_optimizer(const RandomSearch&, SearchSpace,
                                                        std::uint64_t seed);
[[nodiscard]] std::unique_ptr<Optimizer> make_optimizer(const GridSearch&, const SearchSpace&,
                                                        std::uint64_t seed);

}  // namespace swarmsvm
