#include "models/expansion.hpp"

#include <algorithm>
#include <array>

#include "compute/dispatch.hpp"
#include "data/validation.hpp"
#include "solvers/tune.hpp"

namespace swarmsvm {
namespace {

/// Points whose kernel values are held at a time.
constexpr std::size_t kGroup = PackedColumns<float>::kMaxRows;
/// Up to this many queries leave most vector lanes empty, so the points take the lanes.
constexpr std::size_t kFewQueries = 4;
/// Features compared, below which waking other threads costs more than it saves.
constexpr double kMinParallelWork = 1e6;

}  // namespace

/// One thread's workspace.
template <class Real>
class Expansion::Batch {
 public:
  ValueBatch sum(const Expansion& e, const DataView& x, std::size_t first, std::size_t count, Run& run) {
    const std::size_t stride = compute::padded(count, count <= kFewQueries ? compute::kPanel : compute::kPadding);
    const std::size_t row_stride = compute::padded(count) + compute::kPanel;
    Real* const values = kernel_values_.reserve(kGroup * row_stride);
    std::fill_n(values, kGroup * row_stride, Real{0});
    for (std::size_t r = 0; r < kGroup; ++r) rows_[r] = values + r * row_stride;
    double* const sums = sums_.reserve(e.biases_.size() * stride);
    for (std::size_t m = 0; m < e.biases_.size(); ++m) std::fill_n(sums + m * stride, stride, e.biases_[m]);

    if (e.point_count_ == 0) return {first, count, sums, stride};
    if (e.is_precomputed_) {
      gather(e, count, sums, stride, run, [&](std::size_t query, std::size_t point) {
        return static_cast<Real>(x.row(first + query).values[e.precomputed_columns_[point]]);
      });
      return {first, count, sums, stride};
    }
    queries_.assign(e.space_.layout(), x, first, count);
    if (count <= kFewQueries && e.as_columns<Real>().takes(queries_)) {
      sum_few(e, count, sums, stride, run);
    } else {
      sum_many(e, count, sums, stride, run);
    }
    return {first, count, sums, stride};
  }

 private:
  /// Calls fill(first point, points) to set rows_ for each group, and adds its terms.
  template <class Fill>
  void add_groups(const Expansion& e, std::size_t count, double* sums, std::size_t stride, Run& run, Fill fill) {
    const auto& routines = compute::routines<Real>();
    std::array<const Real*, kGroup> inputs{};
    for (std::size_t group = 0; group < e.slices_of_group_.size(); ++group) {
      if (group % 256 == 255) run.poll();
      fill(group * kGroup, std::min(kGroup, e.point_count_ - group * kGroup));
      for (const auto& [machine, terms, first] : e.slices_of_group_[group]) {
        for (std::size_t t = 0; t < terms; ++t) inputs[t] = rows_[e.terms_.rows[first + t]];
        routines.add_rows(inputs.data(), &e.terms_.weights[first], terms, count, sums + machine * stride);
      }
    }
  }

  template <class Value>
  void gather(const Expansion& e, std::size_t count, double* sums, std::size_t stride, Run& run, Value value) {
    add_groups(e, count, sums, stride, run, [&](std::size_t first, std::size_t points) {
      for (std::size_t query = 0; query < count; ++query) {
        for (std::size_t r = 0; r < points; ++r) rows_[r][query] = value(query, first + r);
      }
    });
  }

  void sum_many(const Expansion& e, std::size_t count, double* sums, std::size_t stride, Run& run) {
    const Points<Real>& points = e.space_.points<Real>();
    packed_.assign(e.space_, queries_, all_indices(count));
    std::array<Index, kGroup> sources{};
    add_groups(e, count, sums, stride, run, [&](std::size_t first, std::size_t size) {
      std::iota(sources.begin(), sources.end(), static_cast<Index>(first));
      packed_.fill(points, std::span(sources).first(size), 0, count, rows_.data());
    });
  }

  /// The tiles are symmetric in their two points, so these values are those of sum_many to the bit.
  void sum_few(const Expansion& e, std::size_t count, double* sums, std::size_t stride, Run& run) {
    const std::size_t width = compute::padded(e.point_count_);
    Real* const values = by_query_.reserve(count * width);
    std::array<Real*, kFewQueries> out{};
    for (std::size_t query = 0; query < count; ++query) out[query] = values + query * width;
    e.as_columns<Real>().fill(queries_, all_indices(count), 0, e.point_count_, out.data());
    gather(e, count, sums, stride, run, [&](std::size_t query, std::size_t point) { return out[query][point]; });
  }

  Points<Real> queries_;
  PackedColumns<Real> packed_;
  Buffer<Real> kernel_values_;
  std::array<Real*, kGroup> rows_{};
  Buffer<Real> by_query_;
  Buffer<double> sums_;
};

void Expansion::assign(const DataView& points, const Kernel& kernel, std::span<const Machine> machines,
                       Precision precision) {
  if (points.rows() > 0) space_.assign(points, kernel);
  precision_ = space_.fits_float32() ? precision : Precision::float64;
  slice(points.rows(), machines);
}

void Expansion::assign_precomputed(std::span<const Index> columns, std::span<const Machine> machines) {
  is_precomputed_ = true;
  precomputed_columns_ = columns;
  slice(columns.size(), machines);
}

void Expansion::slice(std::size_t points, std::span<const Machine> machines) {
  point_count_ = points;
  slices_of_group_.resize((points + kGroup - 1) / kGroup);
  for (Index m = 0; m < machines.size(); ++m) {
    biases_.push_back(machines[m].bias);
    const auto& [rows, weights] = machines[m].terms;
    for (std::size_t j = 0; j < rows.size(); ++j) {
      auto& slices = slices_of_group_[rows[j] / kGroup];
      if (slices.empty() || slices.back().machine != m) slices.push_back({m, 0, terms_.rows.size()});
      ++slices.back().terms;
      terms_.add(rows[j] % kGroup, weights[j]);
    }
  }
}

template <class Real>
const PackedColumns<Real>& Expansion::as_columns() const {
  auto& columns = std::get<PackedColumns<Real>>(columns_);
  std::call_once(once_, [&] { columns.assign(space_, space_.points<Real>(), all_indices(point_count_)); });
  return columns;
}

void Expansion::evaluate(const DataView& x, Run& run, const BatchConsumer& use) const {
  if (precision_ == Precision::float32) {
    evaluate_in<float>(x, run, use);
  } else {
    evaluate_in<double>(x, run, use);
  }
}

template <class Real>
void Expansion::evaluate_in(const DataView& x, Run& run, const BatchConsumer& use) const {
  const double work = static_cast<double>(x.rows() * point_count_) * space_.cost();
  const std::size_t threads = work < kMinParallelWork ? 1 : run.threads();
  // A batch's kernel values stay in the L1 cache, unless rare features need it wider; and its sums in L2.
  const std::size_t for_kernel = std::min<std::size_t>(PackedColumns<Real>::good_width(space_), space_.layout().rare > 0 ? TUNE(RAREW, 1024) : TUNE(DENSEW, 128));
  const std::size_t for_sums = static_cast<std::size_t>(TUNE(SUMB, 1 << 20)) / (biases_.size() * sizeof(double)) + 1;
  const std::size_t width = compute::padded(std::min({for_kernel, for_sums, x.rows() / threads + 1}));
  const std::size_t items = (x.rows() + width - 1) / width;
  std::vector<Batch<Real>> batches(threads);
  run.parallel_for(items, threads, [&](std::size_t item, std::size_t worker) {
    const std::size_t first = item * width;
    use(batches[worker].sum(*this, x, first, std::min(width, x.rows() - first), run));
  });
}

}  // namespace swarmsvm
