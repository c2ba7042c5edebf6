#include "models/falk/local_fit.hpp"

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

/// Multiplies the costs by each class's weight to the power of -`power`, keeping their sum.
void balance_costs(TrainingSet& set, double power) {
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

FalkOptions resolve_gamma(FalkOptions options, const DataView& x) {
  Kernel& kernel = options.svm.kernel;
  options.has_local_gamma = options.has_local_gamma && kernel.type == KernelType::rbf;
  const bool is_unused = options.has_local_gamma || kernel.type == KernelType::linear;
  kernel = is_unused ? swarmsvm::resolve_gamma(kernel, x.columns(), 0)
                     : swarmsvm::resolve_gamma(kernel, x);
  return options;
}

TrainingSet LocalFitter::list_rows(const Sites& sites, std::span<const Index> points,
                                   const FalkOptions& options, LocalSvm& model) {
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
      const Index copies = options.svm.probability ? std::min(rows, kMaxCopies) : 1;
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
  if (options.balance > 0) balance_costs(set, options.balance);
  return set;
}

/// In a neighbourhood, most indicators are constant, and no distance sees those.
DataView LocalFitter::gather(const Sites& sites, bool ignores_constants) {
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

void LocalFitter::store(std::span<const MachineFit> fits, const FalkOptions& options,
                        LocalFit& fit) const {
  LocalSvm& model = fit.model;
  std::vector<Index> position(point_of_row_.size());
  for (const MachineFit& machine : fits) {
    for (const Index row : machine.machine.terms.rows) position[row] = 1;
  }
  for (std::size_t row = 0; row < position.size(); ++row) {
    if (position[row] == 0) continue;
    position[row] = static_cast<Index>(model.support.size());
    model.support.push_back(point_of_row_[row]);
  }
  auto& [values, starts, indices] = model.coefficients;
  std::vector<std::pair<Index, double>> terms;
  for (const MachineFit& machine : fits) {
    const auto& [rows, weights] = machine.machine.terms;
    double intercept = machine.machine.bias;
    terms.clear();
    for (std::size_t j = 0; j < rows.size(); ++j) {
      terms.emplace_back(position[rows[j]], weights[j]);
      // The weights sum to zero, so x'z = (|z|^2 - |x - z|^2) / 2 gives the same sum.
      if (options.svm.kernel.type == KernelType::linear)
        intercept += weights[j] * space_.diagonal(rows[j]) / 2;
    }
    std::ranges::sort(terms);
    for (const auto& [index, weight] : terms) {
      indices.push_back(index);
      values.push_back(weight);
    }
    starts.push_back(std::ssize(values));
    model.intercepts.push_back(intercept);
    fit.outcome = {std::max(fit.outcome.termination, machine.outcome.termination),
                   std::max(fit.outcome.steps, machine.outcome.steps)};
    if (!options.svm.probability) continue;
    model.sigmoid_slopes.push_back(machine.sigmoid.slope);
    model.sigmoid_offsets.push_back(machine.sigmoid.offset);
  }
}

LocalFit LocalFitter::fit(const Sites& sites, std::span<const Index> points,
                          const FalkOptions& options, Run& run) {
  LocalFit fit;
  fit.model.coefficients.row_starts = {0};
  const TrainingSet set = list_rows(sites, points, options, fit.model);
  if (set.rows_of_class.size() == 1) return fit;
  Kernel kernel = options.svm.kernel;
  const DataView x = gather(sites, is_euclidean(kernel));
  if (options.has_local_gamma) kernel.gamma = local_gamma(x, options.gamma_quantile);
  fit.model.gamma = kernel.gamma;
  space_.assign(x, kernel);
  store(trainer_.fit(space_, set, options.svm, run), options, fit);
  return fit;
}

}  // namespace swarmsvm::falk
