// Each build of the compute layer against plain loops.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "compute/dispatch.hpp"
#include "compute/panels.hpp"
#include "samples.hpp"
#include "swarmsvm/execution.hpp"

namespace swarmsvm::compute {
namespace wide {
extern const Table kTable;
}

namespace {

class Level : public testing::TestWithParam<std::string> {
 protected:
  void TearDown() override { set_vector_level(vector_levels().back()); }

  [[nodiscard]] static const Table& level() {
    if (GetParam() == "wide") return wide::kTable;
    set_vector_level(GetParam());
    return table();
  }
};

template <class Real>
std::vector<Real> random_values(std::size_t count, unsigned seed) {
  const std::vector<double> values = samples::uniform(count, seed);
  return {values.begin(), values.end()};
}

template <class Real>
std::vector<Real*> rows_of(std::vector<Real>& values, std::size_t count) {
  std::vector<Real*> rows(count);
  for (std::size_t r = 0; r < count; ++r) rows[r] = values.data() + r * (values.size() / count);
  return rows;
}

template <class Real>
double plain_value(Formula formula, const Real* x, const Real* z, std::size_t features) {
  const auto of = [&](const Kernel& kernel) {
    return samples::kernel_value(kernel, std::vector<double>(x, x + features),
                                 std::vector<double>(z, z + features));
  };
  if (formula == Formula::gaussian) return of({KernelType::rbf, GammaRule::given, std::log(2.0)});
  if (formula == Formula::dot) return of({KernelType::linear});
  return of({formula == Formula::sigmoid ? KernelType::sigmoid : KernelType::polynomial,
             GammaRule::given, 1, 3, 0.5});
}

template <class Real>
void check_tiles(const Routines<Real>& routines, double tolerance) {
  constexpr std::size_t count = 11;
  constexpr std::size_t features = 5;
  auto sources = random_values<Real>(count * features, 1);
  for (const std::size_t columns : {1U, 15U, 16U, 17U, 63U, 100U, 257U}) {
    const auto points = random_values<Real>(columns * features, 2);
    std::vector<Real> panels(panel_size(columns, features));
    fill_panels(columns, features, panels.data(),
                [&](std::size_t c, std::size_t f) { return points[c * features + f]; });
    for (const Formula formula :
         {Formula::gaussian, Formula::dot, Formula::polynomial, Formula::sigmoid}) {
      std::vector<Real> values(count * padded(columns));
      const auto out = rows_of(values, count);
      routines.tile({formula, 3, 0.5}, rows_of(sources, count).data(), count,
                    {panels.data(), features, columns}, false, out.data());
      for (std::size_t k = 0; k < count * columns; ++k) {
        const double expected = plain_value(formula, &sources[k / columns * features],
                                            &points[k % columns * features], features);
        ASSERT_NEAR(out[k / columns][k % columns], expected, tolerance * (1 + std::abs(expected)));
      }
    }
  }
}

TEST_P(Level, TilesMatchTheFormulas) {
  check_tiles(level().float32, 2e-6);
  check_tiles(level().float64, 1e-14);
}

TEST_P(Level, BinaryAndSparseProductsCountTheMatches) {
  constexpr std::size_t features = 9;
  constexpr std::size_t columns = 200;
  const auto bit = [](std::size_t c, std::size_t f) {
    return static_cast<std::uint32_t>(c * 37 >> f) & 1U;
  };
  std::vector<float> panels(panel_size(columns, features));
  fill_panels(columns, features, panels.data(),
              [&](std::size_t c, std::size_t f) { return static_cast<float>(bit(c, f)); });
  std::vector<std::uint32_t> words(padded(columns) / 4 * features);
  for (std::size_t c = 0; c < columns; ++c) {
    for (std::size_t f = 0; f < features; ++f) {
      words[(c / kPadding * features + f) * kBinaryWords + c % kBinaryWords] |=
          bit(c, f) << (c % kPadding / kBinaryWords * 8);
    }
  }
  const std::vector<std::uint32_t> listed = {0, 3, 8};
  const std::vector<float> ones(3, 1);
  const SparseRow<float> source{listed.data(), ones.data(), 3};
  std::vector<float> values(2 * padded(columns));
  const auto out = rows_of(values, 2);
  level().float32.sparse_dots(&source, 1, {panels.data(), features, columns}, 0.3F, out.data());
  level().float32.binary_dots(&source, 1, {words.data(), features, columns}, 0.3F, &out[1]);
  for (std::size_t c = 0; c < columns; ++c) {
    EXPECT_EQ(out[0][c], 0.3F * static_cast<float>(bit(c, 0) + bit(c, 3) + bit(c, 8)));
    EXPECT_EQ(out[1][c], out[0][c]);
  }
}

TEST_P(Level, RowsAreAddedWithTheirWeights) {
  constexpr std::size_t count = 23;
  constexpr std::size_t columns = 70;
  auto values = random_values<float>(count * padded(columns), 1);
  const auto rows = rows_of(values, count);
  const auto weights = samples::uniform(count, 2);
  std::vector<double> sums(padded(columns), 1.0);
  level().float32.add_rows(rows.data(), weights.data(), count, columns, sums.data());
  for (std::size_t c = 0; c < columns; ++c) {
    double expected = 1;
    for (std::size_t r = 0; r < count; ++r) expected += weights[r] * rows[r][c];
    EXPECT_NEAR(sums[c], expected, 2e-6);
  }
}

TEST_P(Level, MarginLossesMatchTheirDefinitions) {
  constexpr std::size_t size = 2 * kPadding;
  auto margins = random_values<float>(2 * size, 1);
  for (float& margin : margins) margin *= 50 * margin * margin;
  const auto weights = random_values<float>(size, 2);
  double errors = 0;
  double brier = 0;
  for (std::size_t i = 0; i < size; ++i) {
    const double first = std::exp2(margins[i]);
    const double second = std::exp2(margins[size + i]);
    const double all = 1 + first + second;
    errors += std::max(first, second) > 1 ? weights[i] : 0;
    brier += weights[i] *
             (std::pow(1 / all - 1, 2) + std::pow(first / all, 2) + std::pow(second / all, 2));
  }
  EXPECT_NEAR(level().error_loss(margins.data(), 2, weights.data(), size), errors, 1e-5);
  EXPECT_NEAR(level().brier_loss(margins.data(), 2, weights.data(), size), brier, 1e-5);
}

TEST_P(Level, SmoPassesPickTheBestPair) {
  constexpr std::size_t size = 5 * kPadding;
  auto gradient = samples::uniform(size, 1);
  auto expected = gradient;
  const auto raised = samples::uniform(size, 2);
  const auto lowered = samples::uniform(size, 3);
  std::vector<double> rise(size, -kBlocked<double>);
  std::vector<double> fall(size, kBlocked<double>);
  const std::vector<double> diagonal(size, 2.0);
  for (std::size_t i = 0; i < size; ++i) {
    (i % 3 == 0 ? rise : fall)[i] = 0;
    expected[i] -= 0.25 * (raised[i] - lowered[i]);
  }
  const auto best_by = [&](auto value) {
    std::size_t best = 0;
    for (std::size_t i = 1; i < size; ++i) best = value(i) > value(best) ? i : best;
    return best;
  };
  const SmoArrays<double> state{gradient.data(), rise.data(), fall.data(), diagonal.data(), size};
  const auto [top, bottom] =
      level().float64.smo_update(state, 0.25, raised.data(), lowered.data(), 0);
  EXPECT_EQ(top, best_by([&](std::size_t i) { return expected[i] + rise[i]; }));
  EXPECT_NEAR(bottom, expected[best_by([&](std::size_t i) { return -expected[i] - fall[i]; })],
              1e-15);
  EXPECT_EQ(level().float64.smo_partner(state, raised.data(), 2, expected[top], 1e-12),
            best_by([&](std::size_t i) {
              return std::pow(std::max(expected[top] - expected[i] - fall[i], 0.0), 2) /
                     (4 - 2 * raised[i]);
            }));
}

std::vector<std::string> all_levels() {
  std::vector<std::string> levels = vector_levels();
  levels.emplace_back("wide");
  return levels;
}

INSTANTIATE_TEST_SUITE_P(Compute, Level, testing::ValuesIn(all_levels()),
                         [](const auto& given) { return given.param; });

}  // namespace
}  // namespace swarmsvm::compute
