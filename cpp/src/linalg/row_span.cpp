#include "linalg/row_span.hpp"

#include <algorithm>
#include <cmath>

#include "data/eigen_views.hpp"
#include "linalg/products.hpp"

namespace swarmsvm::linalg {
namespace {

constexpr std::size_t kMaxBlock = 48;

/// Up to `count` rows, at even steps through the running sum of the residuals above `least`.
std::vector<std::size_t> pick_rows(std::span<const double> residuals, double least,
                                   std::size_t count) {
  const auto all = as_array(residuals);
  Eigen::ArrayXd shares = (all > least).select(all, 0.0);
  // No row can be picked twice, so a few large residuals must not take all the steps.
  for (int pass = 0; pass < 4; ++pass)
    shares = shares.min(shares.sum() / static_cast<double>(count));
  const double step = shares.sum() / static_cast<double>(count);
  std::vector<std::size_t> rows;
  double sum = step / 2;
  for (std::size_t i = 0; i < residuals.size() && rows.size() < count; ++i) {
    const double share = shares[static_cast<Eigen::Index>(i)];
    sum += share;
    if (share == 0 || sum < step) continue;
    rows.push_back(i);
    sum -= step;
  }
  return rows;
}

Matrix gather(const Block& a, std::span<const std::size_t> rows) {
  Matrix out(rows.size(), a.columns);
  for (std::size_t k = 0; k < rows.size(); ++k)
    std::ranges::copy(a.row(rows[k]), out.row(k).begin());
  return out;
}

}  // namespace

bool RowSpan::assign(const Block& a, double residual, std::size_t most, Run& run) {
  pivots_.clear();
  residuals_.resize(a.rows);
  for (std::size_t i = 0; i < a.rows; ++i) residuals_[i] = as_array(a.row(i)).square().sum();
  if (!(residual > 1e-13 * std::ranges::max(residuals_))) return false;
  coordinates_.resize(a.rows, most + kMaxBlock + compute::kMaxDoubleLanes);
  double earlier_rank = 0;
  double earlier_mean = 0;
  for (;;) {
    const std::size_t before = pivots_.size();
    const std::size_t block = std::clamp<std::size_t>(before / 32 * 12, 12, kMaxBlock);
    const std::vector<std::size_t> candidates = pick_rows(residuals_, residual, block);
    if (candidates.empty()) return before > 0;
    extend(a, candidates, residual / 4, run);
    if (pivots_.size() > most || pivots_.size() == before) return false;

    const auto rank = static_cast<double>(pivots_.size());
    if (rank < 1.4 * earlier_rank) continue;
    // The residuals fall as a power of the rank at first, and faster later.
    const double mean = as_array(residuals_).max(0.0).mean();
    if (earlier_rank > 0 && mean > residual) {
      const double power = std::log(earlier_mean / mean) / std::log(rank / earlier_rank);
      const double needed = rank * std::pow(mean / residual, 1 / power);
      if (needed > 8 * static_cast<double>(most) && pivots_.size() > most / 16) return false;
    }
    earlier_rank = rank;
    earlier_mean = mean;
  }
}

void RowSpan::extend(const Block& a, std::span<const std::size_t> candidates, double least,
                     Run& run) {
  const std::size_t count = candidates.size();
  const std::size_t rank = pivots_.size();
  // The products of all rows with what the candidates have left.
  const Matrix products(a.rows, count);
  multiply(products, a, gather(a, candidates), {.transposes_right = true}, run);
  multiply(products, coordinates(), gather(coordinates(), candidates),
           {.transposes_right = true, .adds = true, .factor = -1}, run);

  // Row k of `mixes` combines the candidates into what candidate k has left.
  const Matrix among = gather(products, candidates);
  const Matrix mixes(count, count);
  const Matrix directions(count, count);
  for (std::size_t k = 0; k < count; ++k) {
    std::ranges::fill(mixes.row(k), 0.0);
    mixes(k, k) = 1;
  }
  std::size_t found = 0;
  for (; found < count; ++found) {
    std::size_t p = 0;
    for (std::size_t k = 1; k < count; ++k) p = among(k, k) > among(p, p) ? k : p;
    if (!(among(p, p) > least)) break;
    least = std::max(least, 1e-6 * among(p, p));  // A far smaller pivot would magnify rounding.
    pivots_.push_back(candidates[p]);
    as_array(directions.row(found)) = as_array(mixes.row(p)) / std::sqrt(among(p, p));
    for (std::size_t k = 0; k < count; ++k) {
      if (k == p) continue;
      const double share = among(k, p) / among(p, p);
      as_array(mixes.row(k)) -= share * as_array(mixes.row(p));
      as_array(among.row(k)) -= share * as_array(among.row(p));
    }
    std::ranges::fill(among.row(p), 0.0);
  }
  if (found == 0) return;
  const Block added = coordinates_.part(0, rank, a.rows, found);
  multiply(added, products, directions.some_rows(0, found), {.transposes_right = true}, run);
  for (std::size_t i = 0; i < a.rows; ++i) residuals_[i] -= as_array(added.row(i)).square().sum();
}

/// The coordinates of the pivots form a lower triangle.
std::vector<double> RowSpan::row_weights(std::span<const double> coordinates) const {
  std::vector<double> left(coordinates.begin(), coordinates.end());
  std::vector<double> weights(coordinates_.rows);
  for (std::size_t k = pivots_.size(); k-- > 0;) {
    const auto row = coordinates_.row(pivots_[k]);
    weights[pivots_[k]] = left[k] / row[k];
    as_array(std::span(left).first(k)) -= weights[pivots_[k]] * as_array(row.first(k));
  }
  return weights;
}

}  // namespace swarmsvm::linalg
