// A half with few coordinates. With P'P + ridge I = LL' and Z = R L^-T, the hinge loss is a linear
// SVM without bias on the rows of Z, and u = L^-T Z'a.
#include <algorithm>
#include <cmath>

#include "data/eigen_views.hpp"
#include "data/rows.hpp"
#include "linalg/cholesky.hpp"
#include "linalg/products.hpp"
#include "models/twin/half.hpp"

namespace swarmsvm::twin {
namespace {

using linalg::Block;
using linalg::Matrix;

/// Rows are mapped this many at a time, and never all held.
constexpr std::size_t kChunk = 256;

/// Q = ZZ', through v = Z'a.
class Factored final : public BoxObjective {
 public:
  explicit Factored(const Block& z) : z_(z), v_(compute::padded(z.columns)) {}

  [[nodiscard]] Costs costs() const override {
    const auto width = static_cast<double>(z_.columns);
    return {width, width, width + 20};
  }

  [[nodiscard]] double gradient(Index j, Index upcoming) const override {
    for (std::size_t c = 0; c < lookahead_; c += 8) __builtin_prefetch(&z_(upcoming, c));
    return algebra_.dot(&z_(j, 0), v_.data(), z_.columns) - 1;
  }

  void move(Index j, double step) override {
    algebra_.add_scaled(step, &z_(j, 0), v_.data(), z_.columns);
  }

  [[nodiscard]] double entry(Index i, Index j) const override {
    return algebra_.dot(&z_(i, 0), &z_(j, 0), z_.columns);
  }

  [[nodiscard]] std::span<const double> v() const { return v_; }

 private:
  compute::Algebra algebra_ = compute::table().algebra;
  Block z_;
  std::size_t lookahead_ = z_.bytes() > 3e5 ? std::min<std::size_t>(z_.columns, 64) : 0;
  std::vector<double> v_;
};

class TallHalf final : public Half {
 public:
  TallHalf(const HalfProblem& problem, std::span<const Plane> earlier, Run& run)
      : problem_(problem),
        earlier_(earlier.begin(), earlier.end()),
        width_(problem.rows.width()),
        size_(width_ + (problem.has_bias() ? 1 : 0)) {
    if (!problem.has_bias()) find_means(run);
    if (vanishes_) return;
    own_scatter_ = scatter(problem.own, nullptr, run);
    for (std::size_t i = 0; i < size_; ++i) own_scatter_(i, i) += problem.ridge;
    if (problem.options.loss == TwinLoss::squared) {
      other_sum_.resize(size_);
      other_scatter_ = scatter(problem.other, &other_sum_, run);
      return;
    }
    factor(cholesky_, 0, run);
    own_scatter_ = {};
    whiten_other_rows(run);
  }

  [[nodiscard]] HalfFit solve(double c, Multipliers& multipliers, Run& run) const override {
    if (vanishes_) return {{std::vector<double>(width_)}};
    if (problem_.options.loss == TwinLoss::squared) {
      linalg::Cholesky both;
      factor(both, c, run);
      std::vector<double> u = both.solve(other_sum_);
      as_array(u) *= c;
      return {plane_of(std::move(u)), {Termination::converged, 1}, both.was_raised()};
    }
    Factored objective(z_);
    const BoxOutcome outcome = multipliers.solve(objective, diagonal_, problem_, c, run);
    return {plane_of(cholesky_.unwhiten(objective.v())), outcome, cholesky_.was_raised()};
  }

  [[nodiscard]] double bytes() const override {
    return z_.bytes() + cholesky_.bytes() + own_scatter_.bytes() + other_scatter_.bytes();
  }

 private:
  /// Calls work(position in the range, rows) on its chunks.
  template <class Work>
  void for_chunks(RowRange range, std::size_t threads, Run& run, Work work) const {
    std::vector<Matrix> chunks(threads);
    run.brief_for((range.count + kChunk - 1) / kChunk, threads,
                  [&](std::size_t item, std::size_t worker) {
                    const std::size_t first = item * kChunk;
                    Matrix& chunk = chunks[worker];
                    if (chunk.rows == 0) chunk.resize(std::min(kChunk, range.count), size_);
                    const Block rows = chunk.some_rows(0, std::min(kChunk, range.count - first));
                    load(range.first + first, rows);
                    work(first, rows);
                  });
  }

  void load(std::size_t first, const Block& out) const {
    problem_.rows.fill(first, out);
    for (std::size_t r = 0; r < out.rows; ++r) {
      if (problem_.has_bias()) out(r, width_) = 1;
      if (mean_.empty()) continue;
      as_array(out.row(r)) -= as_array(mean_);
      deflate(out.row(r));
    }
  }

  void deflate(std::span<double> row) const {
    for (const auto& [weights, bias, length] : earlier_) {
      as_array(row) -=
          (as_array(row) * as_array(weights)).sum() / (length * length) * as_array(weights);
    }
  }

  [[nodiscard]] std::vector<double> mean_of(RowRange range, Run& run) const {
    const auto costs = problem_.costs(range);
    const Matrix sums((range.count + kChunk - 1) / kChunk, size_);
    for_chunks(range, threads(run), run, [&](std::size_t first, const Block& rows) {
      std::ranges::copy(transposed_times(rows, costs.subspan(first)),
                        sums.row(first / kChunk).begin());
    });
    return transposed_times(sums, std::vector<double>(sums.rows, 1 / as_array(costs).sum()));
  }

  /// The solution is zero where the other class's mean is the own one.
  void find_means(Run& run) {
    mean_ = mean_of(problem_.own, run);
    const std::vector<double> difference = mean_of(problem_.other, run);
    const Matrix sample(1, size_);
    load(problem_.other.first, sample);
    const double noise = 1e-13 * as_array(sample.row(0)).abs().maxCoeff();
    vanishes_ = (as_array(difference).abs() <= noise + 1e-14 * as_array(mean_).abs()).all();
  }

  [[nodiscard]] std::size_t threads(const Run& run) const {
    return problem_.rows.size() * size_ < 100'000 ? 1 : run.threads();
  }

  /// The lower triangle of the sum of cost * row * row'. Adds the sum of cost * row to `sum`.
  [[nodiscard]] Matrix scatter(RowRange range, std::vector<double>* sum, Run& run) const {
    Matrix total(size_, size_);
    // Enough rows at a time to repay the threads of a product, or few enough for the cache.
    const std::size_t step = size_ < 200 ? kChunk : 4 * kChunk;
    const Matrix columns(size_, std::min(step, range.count));
    for (std::size_t start = 0; start < range.count; start += step) {
      const RowRange part{range.first + start, std::min(step, range.count - start)};
      std::vector<double> roots(part.count);
      as_array(roots) = as_array(problem_.costs(part)).sqrt();
      for_chunks(part, threads(run), run, [&](std::size_t first, const Block& rows) {
        for (std::size_t r = 0; r < rows.rows; ++r) {
          if (roots[first + r] != 1) as_array(rows.row(r)) *= roots[first + r];
        }
        transpose(columns.part(0, first, size_, rows.rows), rows);
      });
      const Block filled = columns.part(0, 0, size_, part.count);
      multiply(total, filled, filled,
               {.transposes_right = true, .is_symmetric = true, .adds = start > 0}, run);
      for (std::size_t f = 0; sum != nullptr && f < size_; ++f) {
        (*sum)[f] += (as_array(filled.row(f)) * as_array(roots)).sum();
      }
    }
    return total;
  }

  /// Of the own scatter plus c times the other.
  void factor(linalg::Cholesky& cholesky, double c, Run& run) const {
    const auto fill = [&](const Block& out) {
      for (std::size_t r = 0; r < size_; ++r) {
        auto row = as_array(out.row(r).first(r + 1));
        row = as_array(own_scatter_.row(r).first(r + 1));
        if (c > 0) row += c * as_array(other_scatter_.row(r).first(r + 1));
      }
    };
    cholesky.assign(size_, fill, run);
  }

  void whiten_other_rows(Run& run) {
    z_.resize(problem_.other.count, size_);
    diagonal_.resize(z_.rows);
    const auto dot = compute::table().algebra.dot;
    for_chunks(problem_.other, threads(run), run, [&](std::size_t first, const Block& rows) {
      cholesky_.whiten(z_.some_rows(first, rows.rows), rows, run);
      for (std::size_t j = first; j < first + rows.rows; ++j) {
        diagonal_[j] = dot(&z_(j, 0), &z_(j, 0), size_);
      }
    });
  }

  [[nodiscard]] Plane plane_of(std::vector<double> u) const {
    deflate(u);
    const double bias = problem_.has_bias() ? u.back() : -(as_array(u) * as_array(mean_)).sum();
    u.resize(width_);
    const double length = std::sqrt(as_array(u).square().sum());
    return {std::move(u), bias, length};
  }

  HalfProblem problem_;
  std::vector<Plane> earlier_;
  std::size_t width_;
  std::size_t size_;  ///< With the bias.
  std::vector<double> mean_;
  bool vanishes_ = false;
  Matrix own_scatter_;  ///< With the ridge.

  // For the hinge loss.
  linalg::Cholesky cholesky_;
  Matrix z_;
  std::vector<double> diagonal_;

  // For the squared loss.
  Matrix other_scatter_;
  std::vector<double> other_sum_;
};

}  // namespace

std::unique_ptr<Half> make_tall_half(const HalfProblem& problem, std::span<const Plane> earlier,
                                     Run& run) {
  return std::make_unique<TallHalf>(problem, earlier, run);
}

}  // namespace swarmsvm::twin
