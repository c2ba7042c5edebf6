#include "models/expansion.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "compute/dispatch.hpp"
#include "data/eigen_views.hpp"
#include "data/row_lists.hpp"
#include "data/validation.hpp"

namespace swarmsvm {
namespace {

/// Points whose kernel values are held at a time.
constexpr std::size_t kGroup = PackedColumns<float>::kMaxRows;
/// Up to this many queries leave most vector lanes empty, so the points take the lanes.
constexpr std::size_t kFewQueries = 4;
/// So they do with this many dense features: laying the queries out for the lanes would fill
/// megabytes of new pages in every call.
constexpr std::size_t kManyFeatures = 8192;
/// Features compared, below which waking other threads costs more than it saves.
constexpr double kMinParallelWork = 1e6;

}  // namespace

/// One thread's workspace.
template <class Real>
class Expansion::Batch {
 public:
  ValueBatch sum(const Expansion& e, const DataView& x, std::size_t first, std::size_t count,
                 Run& run) {
    const std::size_t stride =
        compute::padded(count, count <= kFewQueries ? compute::kPanel : compute::kPadding);
    const std::size_t row_stride = compute::padded(count) + compute::kPanel;
    Real* const values = kernel_values_.reserve(kGroup * row_stride);
    std::fill_n(values, kGroup * row_stride, Real{0});
    for (std::size_t r = 0; r < kGroup; ++r) rows_[r] = values + r * row_stride;
    double* const sums = sums_.reserve(e.biases_.size() * stride);
    for (std::size_t m = 0; m < e.biases_.size(); ++m)
      std::fill_n(sums + m * stride, stride, e.biases_[m]);

    if (e.point_count_ == 0) return {first, count, sums, stride};
    if (e.is_precomputed_) {
      gather(e, count, sums, stride, run, [&](std::size_t query, std::size_t point) {
        return static_cast<Real>(x.row(first + query).values[e.precomputed_columns_[point]]);
      });
      return {first, count, sums, stride};
    }
    queries_.assign(e.space_.layout(), x, first, count);
    const bool are_few = count <= kFewQueries || e.space_.layout().dense >= kManyFeatures;
    if (are_few && (queries_.is_binary() || !e.space_.layout().is_binary)) {
      sum_few(e, count, sums, stride, run);
    } else {
      sum_many(e, count, sums, stride, run);
    }
    return {first, count, sums, stride};
  }

 private:
  /// Calls fill(first point, points) to set rows_ for each group, and adds its terms.
  template <class Fill>
  void add_groups(const Expansion& e, std::size_t count, double* sums, std::size_t stride, Run& run,
                  Fill fill) {
    const auto& routines = compute::routines<Real>();
    std::array<const Real*, kGroup> inputs{};
    for (std::size_t group = 0; group < e.slices_of_group_.size(); ++group) {
      if (group % 256 == 255) run.poll();
      fill(group * kGroup, std::min(kGroup, e.point_count_ - group * kGroup));
      for (const auto& [machine, terms, first] : e.slices_of_group_[group]) {
        for (std::size_t t = 0; t < terms; ++t) inputs[t] = rows_[e.terms_.rows[first + t]];
        routines.add_rows(inputs.data(), &e.terms_.weights[first], terms, count,
                          sums + machine * stride);
      }
    }
  }

  template <class Value>
  void gather(const Expansion& e, std::size_t count, double* sums, std::size_t stride, Run& run,
              Value value) {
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
    std::array<Real*, kGroup> out{};
    for (std::size_t query = 0; query < count; ++query) out[query] = values + query * width;
    e.as_columns<Real>().fill(queries_, all_indices(count), 0, e.point_count_, out.data());
    gather(e, count, sums, stride, run,
           [&](std::size_t query, std::size_t point) { return out[query][point]; });
  }

  Points<Real> queries_;
  PackedColumns<Real> packed_;
  Buffer<Real> kernel_values_;
  std::array<Real*, kGroup> rows_{};
  Buffer<Real> by_query_;
  Buffer<double> sums_;
};

void Expansion::assign(const DataView& points, const Kernel& kernel,
                       std::span<const Machine> machines, double float32_error,
                       double allowed_error) {
  slice(points.rows(), machines);
  if (points.rows() == 0) return;
  space_.assign(points, kernel);
  const bool is_rbf = kernel.type == KernelType::rbf;
  const bool is_polynomial = space_.formula().formula == compute::Formula::polynomial;
  if (!(is_rbf || is_polynomial) || !space_.fits_float32() || !(allowed_error > 0)) return;
  // Only the RBF kernel's errors are bounded for queries of any length.
  trusts_float32_ = is_rbf && float32_error < allowed_error;
  // Twice the largest of a million errors.
  const double margin = 16 * float32_error;
  const bool leaves_few_in_doubt = margin * static_cast<double>(machines.size()) < 0.2;
  sign_margin_ = leaves_few_in_doubt ? margin : 0;
  if (is_rbf) return;
  largest_square_ = 0;
  for (std::size_t i = 0; i < points.rows(); ++i) {
    largest_square_ = std::max(largest_square_, as_array(points.row(i).values).square().sum());
  }
}

void Expansion::assign_precomputed(std::span<const Index> columns,
                                   std::span<const Machine> machines) {
  is_precomputed_ = true;
  precomputed_columns_ = columns;
  slice(columns.size(), machines);
}

void Expansion::slice(std::size_t points, std::span<const Machine> machines) {
  point_count_ = points;
  slices_of_group_.resize((points + kGroup - 1) / kGroup);
  std::size_t terms = 0;
  for (const Machine& machine : machines) terms += machine.terms.rows.size();
  terms_.rows.reserve(terms);
  terms_.weights.reserve(terms);
  for (Index m = 0; m < machines.size(); ++m) {
    biases_.push_back(machines[m].bias);
    const auto& [rows, weights] = machines[m].terms;
    for (std::size_t j = 0; j < rows.size(); ++j) {
      auto& slices = slices_of_group_[rows[j] / kGroup];
      if (slices.empty() || slices.back().machine != m)
        slices.push_back({m, 0, terms_.rows.size()});
      ++slices.back().terms;
      terms_.add(rows[j] % kGroup, weights[j]);
    }
  }
}

template <class Real>
const PackedColumns<Real>& Expansion::as_columns() const {
  return std::get<Lazy<PackedColumns<Real>>>(packed_).get([&](PackedColumns<Real>& columns) {
    columns.assign(space_, space_.points<Real>(), all_indices(point_count_));
  });
}

std::vector<std::size_t> Expansion::doubtful_rows(const DataView& x,
                                                  const ValueBatch& batch) const {
  std::vector<std::size_t> rows;
  for (std::size_t row = 0; row < batch.rows; ++row) {
    bool is_sure = std::isinf(largest_square_) ||
                   as_array(x.row(batch.first_row + row).values).square().sum() <= largest_square_;
    for (std::size_t m = 0; m < biases_.size() && is_sure; ++m)
      is_sure = std::abs(batch.of_machine(m)[row]) > sign_margin_;
    if (!is_sure) rows.push_back(row);
  }
  return rows;
}

/// A batch's kernel values stay in the L1 cache, unless rare features need it wider; and its sums
/// in L2.
std::size_t Expansion::batch_rows(std::size_t rows, std::size_t threads) const {
  if (space_.layout().dense >= kManyFeatures) return kGroup;
  const std::size_t for_kernel = std::min<std::size_t>(PackedColumns<float>::good_width(space_),
                                                       space_.layout().rare > 0 ? 1024 : 128);
  const std::size_t for_sums = (std::size_t{1} << 20) / (biases_.size() * sizeof(double)) + 1;
  return compute::padded(std::min({for_kernel, for_sums, rows / threads + 1}));
}

void Expansion::evaluate(const DataView& x, Need need, Run& run, const BatchConsumer& use) const {
  const double work = static_cast<double>(x.rows() * point_count_) * space_.cost();
  const std::size_t threads = work < kMinParallelWork ? 1 : run.threads();
  const std::size_t width = batch_rows(x.rows(), threads);
  std::vector<std::pair<Batch<float>, Batch<double>>> workspaces(threads);
  run.parallel_for((x.rows() + width - 1) / width, threads,
                   [&](std::size_t item, std::size_t worker) {
                     auto& [quick, exact] = workspaces[worker];
                     const std::size_t first = item * width;
                     const std::size_t count = std::min(width, x.rows() - first);
                     if (!x.is_sparse())
                       check_values(MatrixView{x.row(first).values.data(), count, x.columns()});
                     if (trusts_float32_) return use(quick.sum(*this, x, first, count, run));
                     if (need == Need::values || sign_margin_ == 0)
                       return use(exact.sum(*this, x, first, count, run));
                     const ValueBatch batch = quick.sum(*this, x, first, count, run);
                     const std::vector<std::size_t> doubtful = doubtful_rows(x, batch);
                     if (4 * doubtful.size() > count)
                       return use(exact.sum(*this, x, first, count, run));
                     for (const std::size_t row : doubtful) {
                       const ValueBatch one = exact.sum(*this, x, first + row, 1, run);
                       for (std::size_t m = 0; m < biases_.size(); ++m)
                         batch.values[m * batch.stride + row] = *one.of_machine(m);
                     }
                     use(batch);
                   });
}

}  // namespace swarmsvm
