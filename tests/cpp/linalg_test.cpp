// The blocked algebra against plain loops, at sizes that leave ragged ends.
#include <gtest/gtest.h>

#include <cmath>

#include "linalg/cholesky.hpp"
#include "linalg/products.hpp"
#include "linalg/row_span.hpp"
#include "samples.hpp"

namespace swarmsvm::linalg {
namespace {

Matrix random_matrix(std::size_t rows, std::size_t columns, unsigned seed) {
  Matrix matrix(rows, columns);
  const std::vector<double> values = samples::uniform(rows * columns, seed);
  for (std::size_t i = 0; i < values.size(); ++i) matrix(i / columns, i % columns) = values[i];
  return matrix;
}

TEST(Linalg, MultipliesAsLoopsDo) {
  swarmsvm::Run run({.threads = 3, .heartbeat = {}});
  const Matrix left = random_matrix(101, 301, 1);
  const Matrix right = random_matrix(301, 53, 2);
  const Matrix out(101, 53);
  multiply(out, left, right, {.factor = -2}, run);
  for (std::size_t i = 0; i < out.rows * out.columns; ++i) {
    double sum = 0;
    for (std::size_t f = 0; f < left.columns; ++f) sum += left(i / 53, f) * right(f, i % 53);
    ASSERT_NEAR(out(i / 53, i % 53), -2 * sum, 1e-11);
  }
}

TEST(Linalg, SolvesAPositiveDefiniteSystem) {
  swarmsvm::Run run({});
  for (const std::size_t size : {1U, 48U, 49U, 211U}) {
    const Matrix a = random_matrix(size, size + 9, 3);
    Cholesky cholesky;
    cholesky.assign(
        size, [&](const Block& out) { multiply(out, a, a, {.transposes_right = true}, run); }, run);
    const std::vector<double> b = samples::uniform(size, 4);
    const std::vector<double> again = times(a, transposed_times(a, cholesky.solve(b)));
    EXPECT_FALSE(cholesky.was_raised());
    for (std::size_t i = 0; i < size; ++i) ASSERT_NEAR(again[i], b[i], 1e-9);
  }
}

TEST(Linalg, FindsTheSpanOfRowsOfLowRank) {
  swarmsvm::Run run({});
  const Matrix a(150, 90);
  multiply(a, random_matrix(150, 17, 5), random_matrix(17, 90, 6), {}, run);
  RowSpan span;
  ASSERT_FALSE(span.assign(a, 1e-7, 16, run));
  ASSERT_TRUE(span.assign(a, 1e-7, 60, run));
  ASSERT_EQ(span.coordinates().columns, 17U);
  const std::vector<double> row = transposed_times(a, span.row_weights(span.coordinates().row(70)));
  for (std::size_t f = 0; f < a.columns; ++f) EXPECT_NEAR(row[f], a(70, f), 1e-7);
}

}  // namespace
}  // namespace swarmsvm::linalg
