// Random and grid search, which learn nothing from the losses.
#include <algorithm>
#include <bit>
#include <numeric>

#include "optimize/population.hpp"
#include "optimize/space.hpp"
#include "runtime/checks.hpp"

namespace swarmsvm {
namespace {

class RandomPoints final : public Population {
 public:
  RandomPoints(SearchSpace space, std::size_t members, std::uint64_t seed)
      : Population(std::move(space), members, seed) {}

 private:
  std::vector<Proposal> propose() override {
    Eigen::ArrayXXd positions = scatter(false);
    return settle(positions, Eigen::ArrayXXd::Zero(positions.rows(), members()),
                  Eigen::ArrayXd::Constant(members(), best_loss()));
  }

  void learn(std::span<const double> /*losses*/, std::optional<std::size_t> /*new_best*/) override {
  }
};

constexpr double kMaxGridPoints = 1e7;
constexpr std::size_t kMaxGridBits = 23;
/// Large, because the points of one generation can share work.
constexpr std::size_t kGridGeneration = 8192;

std::vector<double> grid_values(const Coordinate& coordinate, std::size_t resolution) {
  std::vector<double> values;
  if (!coordinate.is_integer) {
    for (std::size_t i = 0; i < resolution; ++i) {
      values.push_back(
          value_at(coordinate, static_cast<double>(i) / static_cast<double>(resolution - 1)));
    }
  } else if (!coordinate.quantiles.empty()) {
    values = coordinate.quantiles;
  } else {
    const double count = coordinate.high - coordinate.low + 1;
    require_between("The number of grid points", count, 1, kMaxGridPoints);
    values.resize(static_cast<std::size_t>(count));
    std::iota(values.begin(), values.end(), coordinate.low);
  }
  values.erase(std::unique(values.begin(), values.end()), values.end());
  return values;
}

class Grid final : public Optimizer {
 public:
  Grid(const SearchSpace& space, std::size_t resolution) : bits_(space.bits) {
    require_between("resolution", static_cast<double>(resolution), 2, kMaxGridPoints);
    require(bits_ <= kMaxGridBits, "A grid can try every mask of at most ", kMaxGridBits,
            " bits; got ", bits_, ". Use a swarm.");
    for (std::uint32_t mask = 0; mask < std::uint32_t{1} << bits_; ++mask) {
      const auto ones = static_cast<std::size_t>(std::popcount(mask));
      if (ones >= space.min_ones && ones <= space.max_ones) masks_.push_back(mask);
    }
    auto points = static_cast<double>(masks_.size());
    for (const Coordinate& coordinate : space.coordinates) {
      points *= static_cast<double>(axes_.emplace_back(grid_values(coordinate, resolution)).size());
    }
    require_between("The number of grid points", points, 1, kMaxGridPoints);
    size_ = static_cast<std::size_t>(points);
  }

  [[nodiscard]] std::optional<std::size_t> size() const override { return size_; }

 private:
  std::vector<Proposal> propose() override {
    std::vector<Proposal> proposals(std::min(kGridGeneration, size_ - next_));
    for (auto& [point, cutoff] : proposals) {
      const std::uint32_t mask = masks_[next_ % masks_.size()];
      for (std::size_t bit = 0; bit < bits_; ++bit) point.bits.push_back(mask >> bit & 1);
      std::size_t rest = next_++ / masks_.size();
      point.values.resize(axes_.size());
      for (std::size_t axis = axes_.size(); axis-- > 0; rest /= axes_[axis].size()) {
        point.values[axis] = axes_[axis][rest % axes_[axis].size()];
      }
    }
    return proposals;
  }

  void learn(std::span<const double> /*losses*/, std::optional<std::size_t> /*new_best*/) override {
  }

  std::size_t bits_;
  std::vector<std::uint32_t> masks_;
  std::vector<std::vector<double>> axes_;
  std::size_t size_ = 0;
  std::size_t next_ = 0;
};

}  // namespace

std::unique_ptr<Optimizer> make_optimizer(const RandomSearch& options, SearchSpace space,
                                          std::uint64_t seed) {
  return std::make_unique<RandomPoints>(std::move(space), options.population, seed);
}

std::unique_ptr<Optimizer> make_optimizer(const GridSearch& options, const SearchSpace& space,
                                          std::uint64_t /*seed*/) {
  return std::make_unique<Grid>(space, options.resolution);
}

}  // namespace swarmsvm
