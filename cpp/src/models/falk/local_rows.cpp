#include "models/falk/local_rows.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "data/eigen_views.hpp"
#include "data/rows.hpp"

namespace swarmsvm::falk {
namespace {

/// No class of a neighbourhood weighs more than this many times another.
constexpr double kMaxWeightRatio = 256;

/// The rows whose distances set a local gamma.
constexpr std::size_t kGammaRows = 70;
/// The largest local gamma, times the mean squared distance.
constexpr double kMaxGamma = 1 << 20;

/// Calibration must leave out rows and not whole points, so it gets this many of any equal ones.
constexpr Index kMaxCopies = 8;

double local_gamma(const DataView& x, double quantile) {
  const std::size_t count = std::min(kGammaRows, x.rows());
  const auto row = [&](std::size_t k) { return x.row(k * x.rows() / count); };
  std::vector<double> squares;
  for (std::size_t a = 0; a < count; ++a) {
    for (std::size_t b = 0; b < a; ++b) squares.push_back(squared_distance(row(a), row(b)));
  }
  std::erase(squares, 0.0);
  if (squares.empty()) return 1;
  const auto chosen =
      squares.begin() + std::lround(quantile * static_cast<double>(squares.size() - 1));
  std::ranges::nth_element(squares, chosen);
  return std::min({1 / (2 * *chosen), kMaxGamma / as_array(squares).mean(), 1e300});
}

}  // namespace

void balance_costs(TrainingSet& set, double power) {
  if (power == 0) return;
  std::vector<double> totals;
  for (const auto& rows : set.rows_of_class) {
    double& total = totals.emplace_back();
    for (const Index row : rows) total += set.costs[row];
  }
  const auto sizes = as_array(totals);
  Eigen::ArrayXd factors = (sizes.maxCoeff() / sizes).pow(power).min(kMaxWeightRatio);
  factors *= sizes.sum() / (sizes * factors).sum();
  for (Eigen::Index c = 0; const auto& rows : set.rows_of_class) {
    for (const Index row : rows) set.costs[row] *= factors[c];
    ++c;
  }
}

TrainingSet LocalRows::list(const Sites& sites, std::span<const Index> points, bool is_calibrated,
                            LocalSvm& model) {
  TrainingSet set{
      .task = SvmTask::classification, .rows_of_class = {}, .costs = {}, .lowers_nu = true};
  std::map<Index, std::vector<Index>> rows_of_class;
  point_of_row_.clear();
  // A loop that does nothing else overlaps its cache misses.
  std::vector<std::span<const Sites::Entry>> entries(points.size());
  std::ranges::transform(points, entries.begin(), [&](Index point) {
    __builtin_prefetch(sites.at(point).data());
    return sites.at(point);
  });
  for (std::size_t p = 0; p < points.size(); ++p) {
    for (const auto& [label, rows, cost] : entries[p]) {
      model.rows += rows;
      const Index copies = is_calibrated ? std::min(rows, kMaxCopies) : 1;
      for (Index copy = 0; copy < copies; ++copy) {
        rows_of_class[label].push_back(static_cast<Index>(point_of_row_.size()));
        point_of_row_.push_back(points[p]);
        set.costs.push_back(cost / copies);
      }
    }
  }
  for (auto& [label, rows] : rows_of_class) {
    model.classes.push_back(label);
    set.rows_of_class.push_back(std::move(rows));
  }
  return set;
}

/// In a neighbourhood, most indicators are constant, and no distance sees those.
DataView LocalRows::gather(const Sites& sites, bool ignores_constants) {
  const DataView all = sites.view();
  const std::size_t width = all.columns();
  if (!ignores_constants || width * all.rows() > 6 * all.values().size()) {
    rows_.assign(all, point_of_row_);
    return rows_.view(width);
  }
  const std::size_t count = point_of_row_.size();
  std::vector<double> first(width);
  std::vector<double> scratch(width);
  write_dense(all.row(point_of_row_[0]), first);
  const auto row = [&](std::size_t i) -> std::span<const double> {
    if (!all.is_sparse()) return all.row(point_of_row_[i]).values;
    write_dense(all.row(point_of_row_[i]), scratch);
    return scratch;
  };
  Eigen::ArrayXd spread = Eigen::ArrayXd::Zero(static_cast<Eigen::Index>(width));
  for (std::size_t i = 0; i < count; ++i) {
    prefetch(all.row(point_of_row_[std::min(i + 8, count - 1)]));
    spread += (as_array(row(i)) - as_array(first)).abs();
  }
  std::vector<Index> varying;
  for (Index f = 0; f < width; ++f) {
    if (spread[f] > 0 || (varying.empty() && f + 1 == width)) varying.push_back(f);
  }
  double* const values = values_.reserve(count * varying.size());
  for (std::size_t i = 0; i < count; ++i) {
    std::ranges::transform(varying, values + i * varying.size(),
                           [given = row(i)](Index f) { return given[f]; });
  }
  return MatrixView{values, count, varying.size()};
}

double LocalRows::make_space(const Sites& sites, const FalkOptions& options) {
  Kernel kernel = options.svm.kernel;
  const DataView x = gather(sites, is_euclidean(kernel));
  if (options.has_local_gamma) kernel.gamma = local_gamma(x, options.gamma_quantile);
  space_.assign(x, kernel);
  return kernel.gamma;
}

}  // namespace swarmsvm::falk
