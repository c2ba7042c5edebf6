// The cover tree's invariants, its neighbours against brute force, and FaLK through its C++ API.
#include "neighbors/neighbors.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "neighbors/cover_tree.hpp"
#include "samples.hpp"
#include "swarmsvm/falk.hpp"

namespace swarmsvm {
namespace {

struct Shape {
  const char* name;
  std::size_t columns;
  double (*value)(double uniform, std::size_t column);
};

class Tree : public testing::TestWithParam<Shape> {
 protected:
  static constexpr std::size_t kRows = 9000;

  Tree() : values_(samples::uniform(kRows * GetParam().columns, 1)) {
    for (std::size_t i = 0; i < values_.size(); ++i) {
      values_[i] = GetParam().value(std::abs(values_[i]), i % x_.columns);
    }
  }

  [[nodiscard]] double square(Index a, Index b) const {
    double sum = 0;
    for (std::size_t f = 0; f < x_.columns; ++f) sum += std::pow(x_.row(a)[f] - x_.row(b)[f], 2);
    return sum;
  }

  /// `unit` is the tree's for a squared length.
  void check_node(const CoverTree& tree, const CoverTree::Node& node, double unit) const {
    const auto children = tree.nodes().subspan(node.first_child, node.child_count);
    const double slack = 1e-4 * node.scale + 1e-5;
    ASSERT_EQ(children[0].point, node.point);
    Index next_row = node.first_row;
    for (std::size_t c = 0; c < children.size(); next_row += children[c++].row_count) {
      const CoverTree::Node& child = children[c];
      ASSERT_EQ(child.first_row, next_row);
      ASSERT_TRUE(children.size() == CoverTree::kMaxChildren || child.radius <= 4 * node.scale);
      for (const auto& sibling : children.first(c))
        ASSERT_GE(unit * square(child.point, sibling.point), node.scale - slack);
      for (const Index row : tree.rows().subspan(child.first_row, child.row_count)) {
        const double own = unit * square(row, child.point);
        ASSERT_LE(own, child.radius + slack);
        for (const auto& rival : children.first(node.rivals))
          ASSERT_LE(own, unit * square(row, rival.point) + slack);
      }
    }
    ASSERT_EQ(next_row, node.first_row + node.row_count);
  }

  std::vector<double> values_;
  MatrixView x_{values_.data(), kRows, GetParam().columns};
  swarmsvm::Run run_{{.threads = 3, .heartbeat = {}}};
};

TEST_P(Tree, KeepsItsInvariants) {
  KernelSpace space;
  space.assign_distances(x_);
  const CoverTree tree(space, run_);
  ASSERT_GT(tree.nodes().size(), 16U);
  for (const CoverTree::Node& node : tree.nodes()) {
    if (node.child_count > 0) check_node(tree, node, std::pow(space.layout().factor, 2));
  }
  std::vector<Index> all(kRows);
  std::iota(all.begin(), all.end(), 0);
  for (auto order : {tree.coarse_to_fine(), std::vector(tree.rows().begin(), tree.rows().end())}) {
    std::ranges::sort(order);
    EXPECT_EQ(order, all);
  }
}

TEST_P(Tree, FindsTheNeighborsOfBruteForce) {
  const auto index = Neighbors::make(x_, {}, run_);
  std::vector<Index> queries(25);
  std::iota(queries.begin(), queries.end(), 4000);
  for (const std::size_t count : {1U, 7U, 300U}) {
    const std::vector<Index> found = index->find(x_, queries, count, run_);
    for (std::size_t q = 0; q < queries.size(); ++q) {
      std::vector<std::pair<double, Index>> all;
      all.reserve(kRows);
      for (Index row = 0; row < kRows; ++row) all.emplace_back(square(queries[q], row), row);
      std::ranges::partial_sort(all, all.begin() + static_cast<std::ptrdiff_t>(count));
      for (std::size_t k = 0; k < count; ++k) ASSERT_EQ(found[q * count + k], all[k].second);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(
    Shapes, Tree,
    testing::Values(Shape{"Plane", 2, [](double u, std::size_t) { return u; }},
                    Shape{"Wide", 40, [](double u, std::size_t) { return u; }},
                    Shape{"Ties", 4, [](double u, std::size_t) { return std::round(6 * u); }},
                    Shape{"Tails", 3, [](double u, std::size_t) { return 1 / (u + 1e-3); }},
                    Shape{
                        "Indicators", 30,
                        [](double u, std::size_t f) { return f < 3 ? u : std::floor(u + 0.02); }}),
    [](const auto& shape) { return shape.param.name; });

TEST(Falk, PredictsTheSameOnceStoredAndRefusesBadParts) {
  const std::vector<double> values = samples::uniform(1000, 2);
  const MatrixView x{values.data(), 500, 2};
  std::vector<Index> labels(x.rows);
  for (std::size_t i = 0; i < x.rows; ++i) labels[i] = x.row(i)[0] > x.row(i)[1] ? 1 : 0;
  const FalkModel model = fit_falk(
      x, labels, {.svm = {.kernel = {}, .c = 1e4, .nu = {}, .class_weights = {}}, .neighbors = 60});
  EXPECT_EQ(model.predict(x), labels);
  EXPECT_EQ(FalkModel::from_bytes(model.to_bytes()).decision_values(x), model.decision_values(x));
  FalkSolution solution = model.solution();
  solution.models[0].support.push_back(500);
  EXPECT_THROW(FalkModel{solution}, std::invalid_argument);
}

}  // namespace
}  // namespace swarmsvm
