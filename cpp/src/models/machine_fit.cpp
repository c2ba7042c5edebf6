#include "models/machine_fit.hpp"

#include <algorithm>
#include <functional>
#include <numeric>

#include "data/row_lists.hpp"
#include "models/voting.hpp"
#include "runtime/machine.hpp"
#include "runtime/random.hpp"

namespace swarmsvm {
namespace {

constexpr std::size_t kCalibrationFolds = 5;
/// A cheaper kernel value is quicker to compute again than to fetch from a shared matrix.
constexpr double kLeastCostToShare = 40;

/// What all machines of a fit share.
struct Shared {
  const KernelSpace& space;
  const TrainingSet& set;
  const SvmOptions& options;
  /// The kernel matrix of all rows, if it is kept.
  const KernelRows<float>* whole = nullptr;
};

/// Whether computing the whole kernel matrix once is quicker than each pair computing its own rows.
bool is_worth_sharing(std::size_t rows, std::span<const double> sizes) {
  // A pair touches about this many rows, and computes them one by one at a fraction of the speed.
  constexpr double touched = 250;
  constexpr double slowdown = 3;
  double separately = 0;
  for (const double size : sizes) separately += size * std::min(size, touched) * slowdown;
  return sizes.size() > 1 && separately > static_cast<double>(rows * rows);
}

}  // namespace

double feasible_nu(std::span<const double> costs, std::span<const Index> first,
                   std::span<const Index> second) {
  const auto weight = [&](std::span<const Index> rows) {
    return std::transform_reduce(rows.begin(), rows.end(), 0.0, std::plus{},
                                 [&](Index i) { return costs[i]; });
  };
  return 0.99 * 2 * std::min(weight(first), weight(second)) / (weight(first) + weight(second));
}

bool share_kernel(const KernelSpace& space, std::span<const Index> rows, double bytes,
                  KernelRows<float>& whole, Run& run) {
  const auto size = static_cast<double>(sizeof(float) * rows.size() * compute::padded(rows.size()));
  if (size > bytes || space.cost() <= kLeastCostToShare || !space.fits_float32()) return false;
  whole.assign(space, rows, rows, size);
  whole.compute_all(run);
  return true;
}

/// One thread's workspace.
class MachineTrainer::Fitter {
 public:
  MachineFit fit(const Shared& shared, std::span<const Index> positives,
                 std::span<const Index> negatives, double cache_bytes, Run& run) {
    const auto& [space, set, given, whole] = shared;
    SvmOptions options = given;
    if (options.nu && set.lowers_nu)
      options.nu = std::min(*options.nu, feasible_nu(set.costs, positives, negatives));
    list_multipliers(set.task, options, positives, negatives, points_);
    const bool calibrates = options.probability && set.task == SvmTask::classification;
    kernel_.assign(space, points_, points_, useful_cache_bytes(space, points_.size(), cache_bytes),
                   whole);
    const MachineData data{set.task, points_, positives.size(), set.costs, set.targets};
    formulation_.pose(data, options);

    MachineFit fit;
    fit.outcome = formulation_.solve(kernel_, options, run);
    fit.machine = formulation_.machine();
    fit.bound_per_cost = formulation_.bound_per_cost();
    fit.float32_error = formulation_.float32_error(space);
    if (calibrates) fit.sigmoid = calibrate(data, options, run);
    return fit;
  }

 private:
  Sigmoid calibrate(const MachineData& data, const SvmOptions& options, Run& run) {
    const std::size_t size = points_.size();
    std::vector<double> values(size);
    std::vector<double> weights(size);
    for (std::size_t i = 0; i < size; ++i) {
      values[i] = formulation_.decision_value(i);
      weights[i] = data.costs[points_[i]];
    }
    // With fewer rows, leaving some out would change the problem more than it would remove bias.
    if (std::min(data.positives, size - data.positives) >= kCalibrationFolds) {
      cross_validate(data, options, values, run);
    }
    return fit_sigmoid(values, weights, data.positives);
  }

  void cross_validate(const MachineData& all, SvmOptions options, std::span<double> values,
                      Run& run) {
    std::vector<Index> order = all_indices(points_.size());
    Random(options.seed).shuffle(order);
    std::ranges::stable_partition(order, [&](Index i) { return i < all.positives; });
    // The same machine as a C-SVM, which unlike the nu form is feasible on every fold.
    if (options.nu) options.c = 1 / formulation_.margin();
    options.nu.reset();
    for (std::size_t fold = 0; fold < kCalibrationFolds; ++fold) {
      formulation_.pose(all, options);
      Dual& dual = formulation_.problem().dual;
      for (std::size_t k = fold; k < order.size(); k += kCalibrationFolds) {
        dual.lower[order[k]] = dual.upper[order[k]] = 0;
      }
      formulation_.solve(kernel_, options, run);
      for (std::size_t k = fold; k < order.size(); k += kCalibrationFolds) {
        values[order[k]] = formulation_.decision_value(order[k]);
      }
    }
  }

  std::vector<Index> points_;
  KernelBlock kernel_;
  Formulation formulation_;
};

MachineTrainer::MachineTrainer() = default;
MachineTrainer::~MachineTrainer() = default;

std::vector<MachineFit> MachineTrainer::fit(const KernelSpace& space, const TrainingSet& set,
                                            const SvmOptions& options, Run& run) {
  Shared shared{space, set, options};
  double cache_bytes = std::min(options.cache_megabytes * kMegabyte, usable_memory_bytes() / 2);
  const auto& rows = set.rows_of_class;
  fitters_.resize(run.threads());
  // By class, so that a pair reads two runs of each row.
  std::vector<Index> all;
  for (const auto& list : rows) all.insert(all.end(), list.begin(), list.end());
  const auto share = [&] {
    if (!share_kernel(space, all, cache_bytes, whole_, run)) return;
    shared.whole = &whole_;
    cache_bytes -= whole_.cache_bytes();
  };
  // The nu regressor has each row twice, and would compute each value four times.
  if (set.task == SvmTask::regression && options.nu.value_or(0) >= 0.1) share();
  if (rows.size() == 1) return {fitters_[0].fit(shared, rows[0], {}, cache_bytes, run)};

  const auto pairs = class_pairs(rows.size());
  std::vector<double> sizes;
  sizes.reserve(pairs.size());
  for (const auto [a, b] : pairs)
    sizes.push_back(static_cast<double>(rows[a].size() + rows[b].size()));
  if (is_worth_sharing(all.size(), sizes)) share();

  // Largest first. A pair that would keep the other threads waiting gets them all.
  std::vector<Index> order = all_indices(pairs.size());
  std::ranges::stable_sort(order, std::greater{}, [&](Index p) { return sizes[p]; });
  std::vector<MachineFit> fits(pairs.size());
  const auto fit = [&](Index p, std::size_t worker, double bytes) {
    fits[p] = fitters_[worker].fit(shared, rows[pairs[p].first], rows[pairs[p].second], bytes, run);
  };
  double work_left = 0;
  for (const double size : sizes) work_left += size * size;
  const double bytes_each =
      cache_bytes / static_cast<double>(std::min(run.threads(), pairs.size()));
  std::span<const Index> rest = order;
  for (; !rest.empty(); rest = rest.subspan(1)) {
    const double size = sizes[rest[0]];
    if (size <= kMaxDirectRows ||
        size * size * static_cast<double>(run.threads()) < 1.5 * work_left)
      break;
    fit(rest[0], 0, bytes_each);
    work_left -= size * size;
  }
  run.parallel_for(rest.size(),
                   [&](std::size_t k, std::size_t worker) { fit(rest[k], worker, bytes_each); });
  return fits;
}

}  // namespace swarmsvm
