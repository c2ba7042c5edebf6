#include "swarmsvm/svm.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <limits>
#include <numeric>
#include <stdexcept>
#include <string>
#include <vector>

#include "samples.hpp"

namespace swarmsvm {
namespace {

using samples::Circle;

std::vector<double> plain_decision_values(const SvmSolution& solution, MatrixView x) {
  std::vector<double> values(x.rows, solution.intercepts[0]);
  for (std::size_t i = 0; i < x.rows; ++i) {
    for (std::size_t j = 0; j < solution.support.size(); ++j) {
      values[i] += solution.coefficients[j] *
                   samples::kernel_value(solution.kernel, x.row(i), x.row(solution.support[j]));
    }
  }
  return values;
}

std::vector<double> multipliers(const SvmSolution& solution, std::size_t rows) {
  std::vector<double> values(rows);
  for (std::size_t j = 0; j < solution.support.size(); ++j)
    values[solution.support[j]] = solution.coefficients[j];
  return values;
}

/// A multiplier at zero needs no excess, one at its bound no shortfall, and any other neither.
void expect_optimal(double multiplier, double bound, double excess) {
  EXPECT_LE(multiplier, bound);
  EXPECT_TRUE(multiplier == bound || excess < 1e-3) << excess;
  EXPECT_TRUE(multiplier == 0 || excess > -1e-3) << excess;
}

class EachKernel : public testing::TestWithParam<KernelType> {};

TEST_P(EachKernel, AClassifierMeetsTheOptimalityConditions) {
  const Circle data(2500, 3);
  SvmOptions options;
  options.kernel.type = GetParam();
  options.c = 10;
  const SvmModel model = fit_svc(data.x(), data.labels, options);
  const auto expected = plain_decision_values(model.solution(), data.x());
  const auto values = model.decision_values(data.x());
  const auto beta = multipliers(model.solution(), values.size());
  EXPECT_NEAR(std::accumulate(beta.begin(), beta.end(), 0.0), 0, 1e-8);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const double sign = data.labels[i] == 0 ? 1 : -1;
    EXPECT_NEAR(values[i], expected[i], 5e-4);
    expect_optimal(sign * beta[i], options.c, 1 - sign * expected[i]);
  }
}

INSTANTIATE_TEST_SUITE_P(Svm, EachKernel,
                         testing::Values(KernelType::linear, KernelType::polynomial,
                                         KernelType::rbf));

TEST(Svm, ARegressorMeetsTheOptimalityConditions) {
  const Circle data(500, 3);
  const SvmModel model = fit_svr(data.x(), data.targets);
  const auto values = plain_decision_values(model.solution(), data.x());
  const auto beta = multipliers(model.solution(), values.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    expect_optimal(std::abs(beta[i]), 1, std::abs(values[i] - data.targets[i]) - 0.1);
  }
}

TEST(Svm, ThreadsAndCacheDoNotChangeTheResult) {
  const Circle data(3000, 40);
  SvmOptions small_cache;
  small_cache.cache_megabytes = 1;
  EXPECT_EQ(fit_svc(data.x(), data.labels, {}, {}, {1, {}}).to_bytes(),
            fit_svc(data.x(), data.labels, small_cache, {}, {3, {}}).to_bytes());
}

TEST(Svm, BadInputThrows) {
  Circle data(20, 2);
  SvmOptions negative_c;
  negative_c.c = -1;
  EXPECT_THROW((void)fit_svc(data.x(), data.labels, negative_c), std::invalid_argument);
  EXPECT_THROW((void)fit_svc(data.x(), std::vector<Index>(19)), std::invalid_argument);
  EXPECT_THROW((void)fit_svc(data.x(), data.labels).predict(Circle(5, 3).x()),
               std::invalid_argument);
  data.values[3] = std::numeric_limits<double>::quiet_NaN();
  EXPECT_THROW((void)fit_svc(data.x(), data.labels), std::invalid_argument);
}

TEST(Svm, WhatTheHeartbeatThrowsEndsTheFit) {
  const Circle data(200'000, 30);
  const Execution execution{2, [] { throw std::range_error("stop"); }};
  EXPECT_THROW((void)fit_svc(data.x(), data.labels, {}, {}, execution), std::range_error);
}

TEST(Svm, StoredBytesRestoreTheModelAndDamageIsRefused) {
  const Circle data(12, 2);
  const SvmModel model = fit_svc(data.x(), data.labels);
  const std::string bytes = model.to_bytes();
  EXPECT_EQ(SvmModel::from_bytes(bytes).decision_values(data.x()), model.decision_values(data.x()));
  for (std::size_t position = 0; position < bytes.size(); position += 7) {
    std::string changed = bytes;
    ++changed[position];
    EXPECT_THROW((void)SvmModel::from_bytes(changed), std::invalid_argument);
    EXPECT_THROW((void)SvmModel::from_bytes(bytes.substr(0, position)), std::invalid_argument);
  }
}

TEST(Svm, ASparseRowWithoutAnyStorageIsAllZeros) {
  const samples::Circle circle(200, 3);
  StoredRows rows{{}, {0}, {}};
  for (std::size_t i = 0; i < 200; ++i) {
    rows.values.insert(rows.values.end(), {circle.x().row(i)[0] + 1, circle.x().row(i)[1], 1});
    rows.indices.insert(rows.indices.end(), {0, 1, static_cast<Index>(2 + i % 40)});
    rows.row_starts.push_back(std::ssize(rows.values));
  }
  const SvmModel model = fit_svc(rows.view(42), circle.labels);
  const StoredRows empty{{}, {0, 0}, {}};
  const std::vector<double> zeros(42);
  const double found = model.decision_values(empty.view(42))[0];
  EXPECT_NEAR(found, model.decision_values(MatrixView{zeros.data(), 1, 42})[0], 1e-6);
}

}  // namespace
}  // namespace swarmsvm
