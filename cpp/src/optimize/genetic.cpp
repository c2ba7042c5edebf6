// A genetic algorithm: roulette selection, one-point crossover, and the best of both generations.
#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>

#include "optimize/population.hpp"
#include "runtime/checks.hpp"

namespace swarmsvm {
namespace {

constexpr Eigen::Index kBitsPerCoordinate = 16;
constexpr double kLargestCode = (1 << kBitsPerCoordinate) - 1;

class Breeder final : public Population {
 public:
  Breeder(const Genetic& options, SearchSpace space, std::uint64_t seed)
      : Population(std::move(space), options.population, seed),
        options_(options),
        children_(scatter(true)) {}

 private:
  /// A coordinate's bits, highest first, and then the mask.
  using Genes = std::vector<std::uint8_t>;

  struct Individual {
    Genes genes;
    double loss = 0;
  };

  std::vector<Proposal> propose() override {
    double cutoff = std::numeric_limits<double>::infinity();
    if (!parents_.empty()) {
      breed();
      cutoff = parents_.back().loss;  // A child that is no better does not survive.
    }
    return settle(children_, Eigen::ArrayXXd::Zero(children_.rows(), members()),
                  Eigen::ArrayXd::Constant(members(), cutoff));
  }

  void learn(std::span<const double> losses, std::optional<std::size_t> /*new_best*/) override {
    for (std::size_t m = 0; m < losses.size(); ++m) {
      parents_.push_back({encode(static_cast<Eigen::Index>(m)), losses[m]});
    }
    std::ranges::stable_sort(parents_, {}, &Individual::loss);
    parents_.resize(losses.size());
  }

  [[nodiscard]] Genes encode(Eigen::Index child) const {
    Genes genes;
    for (const double unit : children_.col(child).head(reals())) {
      const auto code = std::lround(unit * kLargestCode);
      for (auto bit = kBitsPerCoordinate; bit-- > 0;) genes.push_back(code >> bit & 1);
    }
    for (const double bit : children_.col(child).tail(bits())) genes.push_back(bit != 0 ? 1 : 0);
    return genes;
  }

  void decode(const Genes& genes, Eigen::Index child) {
    auto gene = genes.begin();
    for (double& unit : children_.col(child).head(reals())) {
      unit = 0;
      for (auto bit = kBitsPerCoordinate; bit-- > 0;) unit = 2 * unit + *gene++;
      unit /= kLargestCode;
    }
    for (double& bit : children_.col(child).tail(bits())) bit = *gene++;
  }

  /// The running sums of the parents' chances, which grow with the lead over the worst finite loss.
  [[nodiscard]] std::vector<double> roulette() const {
    double worst = parents_[0].loss;
    for (const Individual& parent : parents_)
      worst = std::isfinite(parent.loss) ? parent.loss : worst;
    const double spread = worst - parents_[0].loss;
    std::vector<double> wheel;
    for (const auto& [genes, loss] : parents_) {
      const double lead = spread > 0 && std::isfinite(spread) ? (worst - loss) / spread : 0;
      wheel.push_back(std::max(lead, 0.0) + 0.01);
    }
    std::partial_sum(wheel.begin(), wheel.end(), wheel.begin());
    return wheel;
  }

  void breed() {
    const std::vector<double> wheel = roulette();
    const auto uniform = [&] { return draw(1, 1)(0); };
    const auto spin = [&] {
      const auto slot = std::ranges::lower_bound(wheel, uniform() * wheel.back()) - wheel.begin();
      return parents_[static_cast<std::size_t>(slot)].genes;
    };
    for (Eigen::Index first = 0; first < members(); first += 2) {
      std::array<Genes, 2> pair = {spin(), spin()};
      const Eigen::Index size = std::ssize(pair[0]);
      if (size > 1 && uniform() < options_.crossover) {
        const auto cut = 1 + static_cast<Eigen::Index>(uniform() * static_cast<double>(size - 1));
        std::swap_ranges(pair[0].begin(), pair[0].begin() + cut, pair[1].begin());
      }
      for (Eigen::Index child = first; child < std::min(first + 2, members()); ++child) {
        Genes& genes = pair[static_cast<std::size_t>(child - first)];
        const Eigen::ArrayXXd chances = draw(size, 1);
        for (std::size_t g = 0; g < genes.size(); ++g) {
          if (chances.data()[g] < options_.mutation) genes[g] ^= 1;
        }
        decode(genes, child);
      }
    }
  }

  Genetic options_;
  Eigen::ArrayXXd children_;
  std::vector<Individual> parents_;  ///< The best first.
};

}  // namespace

std::unique_ptr<Optimizer> make_optimizer(const Genetic& options, SearchSpace space,
                                          std::uint64_t seed) {
  require_between("crossover", options.crossover, 0, 1);
  require_between("mutation", options.mutation, 0, 1);
  return std::make_unique<Breeder>(options, std::move(space), seed);
}

}  // namespace swarmsvm
