#include "search/ranking.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <functional>

#include "data/columns.hpp"
#include "data/eigen_views.hpp"
#include "data/row_lists.hpp"
#include "runtime/random.hpp"
#include "search/feature_scores.hpp"

namespace swarmsvm {
namespace {

/// ReliefF's cost grows with the square of its rows. The linear model takes as many, or more if
/// they hold no more values than this.
constexpr std::size_t kMaxReliefRows = 2000;
constexpr std::size_t kMaxLinearValues = 1'000'000;

/// Standardised, complete and one-hot encoded rows.
struct Table {
  MatrixView x;
  std::span<const Index> rows;
  std::span<const Index> labels;
  std::span<const double> weights;
  std::vector<OutputColumn> columns;

  [[nodiscard]] auto width() const { return static_cast<Eigen::Index>(columns.size()); }
  void read(Index row, double* out) const { transform_rows(x, {&row, 1}, columns, out); }
};

/// The share of each column's variance that lies between the classes: it orders as the F-score
/// does.
Eigen::ArrayXd explained_variance(const Table& table, Run& run) {
  const Eigen::Index classes = std::ranges::max(table.labels) + 1;
  Eigen::ArrayXXd sums = Eigen::ArrayXXd::Zero(table.width(), classes);
  Eigen::ArrayXd class_weights = Eigen::ArrayXd::Constant(classes, 1e-300);
  Eigen::ArrayXd squares = Eigen::ArrayXd::Zero(table.width());
  Eigen::ArrayXd values(table.width());
  for (const Index row : table.rows) {
    run.poll();
    table.read(row, values.data());
    const double weight = weight_of(table.weights, row);
    sums.col(table.labels[row]) += weight * values;
    squares += weight * values.square();
    class_weights[table.labels[row]] += weight;
  }
  const Eigen::ArrayXd overall = sums.rowwise().sum().square() / class_weights.sum();
  const Eigen::ArrayXd between =
      (sums.square().rowwise() / class_weights.transpose()).rowwise().sum();
  return (between - overall) / (squares - overall + 1e-9 * class_weights.sum());
}

RowSample sample_rows(const Table& table, std::size_t most) {
  std::vector<Index> rows(table.rows.begin(), table.rows.end());
  if (rows.size() > most) {
    Random(0).shuffle(rows);
    rows.resize(most);
  }
  RowSample sample{{rows.size(), table.columns.size()}, {}, {}};
  for (std::size_t i = 0; i < rows.size(); ++i) {
    table.read(rows[i], sample.x.row(i).data());
    sample.labels.push_back(table.labels[rows[i]]);
    sample.weights.push_back(weight_of(table.weights, rows[i]));
  }
  return sample;
}

std::vector<Index> descending_order(std::span<const double> scores) {
  std::vector<Index> order = all_indices(scores.size());
  std::ranges::stable_sort(order, std::greater{}, [&](Index column) { return scores[column]; });
  return order;
}

}  // namespace

std::vector<Index> band_targets(std::span<const double> targets, std::span<const Index> rows) {
  constexpr std::size_t bands = 5;
  std::vector<double> sorted;
  sorted.reserve(rows.size());
  for (const Index row : rows) sorted.push_back(targets[row]);
  std::ranges::sort(sorted);
  std::vector<Index> labels(targets.size());
  for (const Index row : rows) {
    // By the middle of its ties, so that a target with few values still has several bands.
    const auto ties = std::ranges::equal_range(sorted, targets[row]);
    const std::size_t rank =
        static_cast<std::size_t>(ties.begin() - sorted.begin()) + ties.size() / 2;
    labels[row] = static_cast<Index>(rank * bands / rows.size());
  }
  return labels;
}

Rankings rank_features(MatrixView x, std::span<const Index> categorical,
                       std::span<const Index> labels, std::span<const double> weights,
                       std::span<const Index> rows, Run& run) {
  std::vector<Index> weighted_rows(rows.begin(), rows.end());
  std::erase_if(weighted_rows, [&](Index row) { return weight_of(weights, row) == 0; });
  const Preprocessing plan{.categorical = {categorical.begin(), categorical.end()},
                           .numeric_steps = {Impute{}, Standardize{}},
                           .final_steps = {}};
  Table table{x, weighted_rows, labels, weights, {}};
  for (const FittedColumn& column : fit_columns(x, plan, weighted_rows, {}, run)) {
    if (column.variance > 1e-12) table.columns.push_back(column.output);
  }

  if (table.columns.empty()) {
    Rankings in_order;
    in_order.fill(all_indices(x.columns));
    return in_order;
  }

  // A constant column has no output, and comes last. A categorical one counts as its best
  // indicator.
  const auto order_by = [&](const Eigen::ArrayXd& output_scores) {
    std::vector<double> scores(x.columns, -1e300);
    for (std::size_t o = 0; o < table.columns.size(); ++o) {
      double& score = scores[table.columns[o].source];
      score = std::max(score, output_scores[static_cast<Eigen::Index>(o)]);
    }
    return descending_order(scores);
  };
  const std::size_t linear_rows = std::max(kMaxReliefRows, kMaxLinearValues / table.columns.size());
  Rankings rankings{order_by(explained_variance(table, run)),
                    order_by(elimination_scores(sample_rows(table, linear_rows), run)),
                    {},
                    order_by(relief_scores(sample_rows(table, kMaxReliefRows), run))};
  std::vector<double> summed_ranks(x.columns);
  for (std::size_t rank = 0; rank < x.columns; ++rank) {
    summed_ranks[rankings[1][rank]] -= static_cast<double>(rank);
    summed_ranks[rankings[3][rank]] -= static_cast<double>(rank);
  }
  rankings[2] = descending_order(summed_ranks);
  return rankings;
}

}  // namespace swarmsvm
