#include "search/feature_scores.hpp"

#include <algorithm>
#include <array>
#include <functional>

#include "compute/panels.hpp"
#include "data/eigen_views.hpp"
#include "data/row_lists.hpp"
#include "linalg/cholesky.hpp"
#include "linalg/products.hpp"

namespace swarmsvm {
namespace {

using linalg::Block;
using linalg::Matrix;

/// As a share of a column's variance.
constexpr double kRidge = 0.3;

constexpr std::size_t kNeighbors = 10;
constexpr int kReliefRounds = 3;

/// Each column's squared weights, summed over the targets. Both matrices have a row per column.
std::vector<double> ridge_weights(const Block& columns, const Block& targets, Run& run) {
  const bool is_wide = columns.rows > columns.columns;
  Matrix rows;
  if (is_wide) {
    rows.resize(columns.columns, columns.rows);
    transpose(rows, columns);
  }
  const Block side = is_wide ? rows : columns;
  const auto fill = [&](const Block& out) {
    multiply(out, side, side, {.transposes_right = true, .is_symmetric = true}, run);
    for (std::size_t i = 0; i < out.rows; ++i) out(i, i) += kRidge;
  };
  linalg::Cholesky system;
  system.assign(side.rows, fill, run);
  std::vector<double> squares(columns.rows);
  for (std::size_t t = 0; t < targets.rows; ++t) {
    run.poll();
    as_array(squares) += as_array(is_wide ? times(columns, system.solve(targets.row(t)))
                                          : system.solve(times(columns, targets.row(t))))
                             .square();
  }
  return squares;
}

/// The nearest rows so far, the farthest of them first.
struct Nearest {
  void offer(float distance, Index row) {
    if (!(distance < limit)) return;
    heap.emplace_back(distance, row);
    std::ranges::push_heap(heap);
    if (heap.size() > kNeighbors) {
      std::ranges::pop_heap(heap);
      heap.pop_back();
    }
    if (heap.size() == kNeighbors) limit = heap.front().first;
  }

  std::vector<std::pair<float, Index>> heap;
  float limit = std::numeric_limits<float>::infinity();
};

/// `points` has a column per row. Distances are taken after multiplying by `scales`.
Eigen::ArrayXd relief_round(const RowSample& sample, const Eigen::ArrayXXf& points,
                            const Eigen::ArrayXf& scales, Run& run) {
  const std::size_t count = sample.x.rows;
  const std::size_t width = sample.x.columns;
  const Eigen::ArrayXXf scaled = points.colwise() * scales;
  std::vector<float> panels(compute::panel_size(count, width));
  compute::fill_panels(count, width, panels.data(),
                       [&](std::size_t i, std::size_t f) { return scaled.data()[i * width + f]; });
  constexpr std::size_t group = 16;
  std::vector<float> distances(group * compute::padded(count));
  std::array<const float*, group> sources{};
  std::array<float*, group> out{};
  Eigen::ArrayXd scores = Eigen::ArrayXd::Zero(points.rows());
  Eigen::ArrayXf differences(points.rows());
  std::array<Nearest, 2> nearest;  // Of other classes, and of its own.
  for (Index i = 0; i < count; ++i) {
    if (i % group == 0) {
      run.poll();
      const std::size_t size = std::min(group, count - i);
      for (std::size_t r = 0; r < size; ++r) {
        sources[r] = scaled.data() + (i + r) * width;
        out[r] = &distances[r * compute::padded(count)];
      }
      compute::routines<float>().tile({compute::Formula::squared_distance, 0, 0}, sources.data(),
                                      size, {panels.data(), width, count}, false, out.data());
    }
    for (Index j = 0; j < count; ++j) {
      if (j != i)
        nearest[static_cast<std::size_t>(sample.labels[j] == sample.labels[i])].offer(
            out[i % group][j], j);
    }
    for (double weight = sample.weights[i]; auto& [heap, limit] : nearest) {
      differences.setZero();
      for (const auto& [distance, j] : heap) differences += (points.col(i) - points.col(j)).abs();
      scores += weight / static_cast<double>(std::max<std::size_t>(heap.size(), 1)) *
                differences.cast<double>();
      weight = -weight;
      heap.clear();
      limit = std::numeric_limits<float>::infinity();
    }
  }
  return scores;
}

}  // namespace

Eigen::ArrayXd elimination_scores(RowSample sample, Run& run) {
  const Matrix columns(sample.x.columns, sample.x.rows);
  transpose(columns, sample.x);
  sample.x = {};
  // With two classes, one indicator says it all.
  const std::size_t last_class = std::ranges::max(sample.labels);
  const Matrix targets(last_class == 1 ? 1 : last_class + 1, columns.columns);
  for (std::size_t t = 0; t < targets.rows; ++t) {
    as_array(targets.row(t)) = (as_array(sample.labels) == static_cast<Index>(t)).cast<double>();
  }
  const Eigen::ArrayXd shares = as_array(sample.weights) / as_array(sample.weights).sum();
  const Eigen::ArrayXd roots = shares.sqrt();
  for (const Block block : std::array<Block, 2>{columns, targets}) {
    for (std::size_t r = 0; r < block.rows; ++r) {
      auto values = as_array(block.row(r));
      values = (values - (values * shares).sum()) * roots;
    }
  }

  Eigen::ArrayXd scores(static_cast<Eigen::Index>(columns.rows));
  std::vector<Index> left = all_indices(columns.rows);
  while (!left.empty()) {
    const std::vector<double> weights =
        ridge_weights(columns.some_rows(0, left.size()), targets, run);
    std::vector<Index> order = all_indices(left.size());
    std::ranges::stable_sort(order, std::greater{}, [&](Index k) { return weights[k]; });
    for (std::size_t rank = 0; rank < order.size(); ++rank)
      scores[left[order[rank]]] = -static_cast<double>(rank);
    order.resize(order.size() - std::max<std::size_t>(order.size() / 5, 1));
    std::ranges::sort(order);
    for (std::size_t k = 0; k < order.size(); ++k) {
      left[k] = left[order[k]];
      as_array(columns.row(k)) = as_array(columns.row(order[k]));
    }
    left.resize(order.size());
  }
  return scores;
}

Eigen::ArrayXd relief_scores(const RowSample& sample, Run& run) {
  Eigen::ArrayXXf points(sample.x.columns, sample.x.rows);
  for (Index i = 0; i < sample.x.rows; ++i) points.col(i) = as_array(sample.x.row(i)).cast<float>();
  Eigen::ArrayXd scores = Eigen::ArrayXd::Ones(points.rows());
  for (int round = 0; round < kReliefRounds && scores.maxCoeff() > 0; ++round) {
    scores = relief_round(sample, points,
                          (scores.max(0.0) / scores.maxCoeff()).sqrt().cast<float>(), run);
  }
  return scores;
}

}  // namespace swarmsvm
