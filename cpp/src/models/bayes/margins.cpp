#include "models/bayes/margins.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>

#include "compute/panels.hpp"
#include "data/eigen_views.hpp"
#include "data/row_lists.hpp"
#include "models/bayes/likelihoods.hpp"
#include "runtime/buffer.hpp"
#include "runtime/machine.hpp"
#include "runtime/random.hpp"

namespace swarmsvm {
namespace {

/// More rows would hardly change the weights. With many classes and features there are fewer, down
/// to kMinRows, to keep to kMaxValues.
constexpr std::size_t kMaxRows = 10'000;
constexpr std::size_t kMinRows = 500;
constexpr std::size_t kMaxValues = 4'000'000;
/// A block's panels and margins stay in the CPU's cache while a generation passes over them.
constexpr std::size_t kMaxBlockRows = 192;
constexpr double kLargestTerm = 1e20;
/// Gives a tie to the lower class.
constexpr double kTieBreak = 1e-5;
/// Products below which waking other threads costs more than it saves.
constexpr std::size_t kMinParallelWork = 500'000;

void write_margins(const Likelihoods& model, const Eigen::ArrayXXd& terms, Index label,
                   std::span<const Index> columns, float* out) {
  const auto in_bits = [](double difference) {
    // Two classes without training rows differ by NaN.
    const double bits = std::isnan(difference) ? 0 : difference * std::numbers::log2e;
    return static_cast<float>(std::clamp(bits, -kLargestTerm, kLargestTerm));
  };
  for (Index rival = 0; rival < terms.cols(); ++rival) {
    if (rival == label) continue;
    for (const Index f : columns) *out++ = in_bits(terms(f, rival) - terms(f, label));
    *out++ = in_bits(model.log_priors()[rival] - model.log_priors()[label] +
                     (rival < label ? kTieBreak : -kTieBreak));
  }
}

}  // namespace

Margins::Margins(const BayesData& data, std::span<const Index> rows, std::span<const Index> columns,
                 Smoothing smoothing, std::size_t folds, std::uint64_t seed, Run& run)
    : rows_(
          std::min(rows.size(), std::clamp(kMaxValues / ((columns.size() + 1) * (data.classes - 1)),
                                           kMinRows, kMaxRows))),
      terms_(columns.size() + 1),
      rivals_(data.classes - 1),
      block_rows_(std::min(kMaxBlockRows, compute::padded(rows_))) {
  require_memory(12 * static_cast<double>(rows_ * terms_) * static_cast<double>(rivals_),
                 "The search for weights", "Use weights='uniform' or 'accuracy'.");
  std::vector<Index> sample(rows.begin(), rows.end());
  Random(seed).shuffle(sample);
  sample.resize(rows_);
  std::ranges::stable_sort(sample, {}, [&](Index row) { return data.labels[row]; });
  Eigen::ArrayXXf by_row(static_cast<Eigen::Index>(rivals_ * terms_), std::ssize(sample));
  std::vector<double> weights(rows_);
  const bool holds_out = folds > 1;
  // A sample that is smaller than a fold is held out whole.
  folds = rows.size() >= folds * rows_ ? 1 : std::min(folds, rows_);
  const bool has_other_rows = folds > 1 || rows.size() > rows_;
  run.parallel_for(folds, [&](std::size_t fold, std::size_t /*worker*/) {
    std::vector<bool> is_held_out(data.x.rows);
    for (std::size_t k = fold; k < rows_ && holds_out && has_other_rows; k += folds)
      is_held_out[sample[k]] = true;
    std::vector<Index> training(rows.begin(), rows.end());
    std::erase_if(training, [&](Index row) { return is_held_out[row]; });
    const Likelihoods model(count_rows(data, training, run), smoothing);
    Eigen::ArrayXXd terms;
    for (std::size_t k = fold; k < rows_; k += folds) {
      model.terms(data.x.row(sample[k]), terms);
      write_margins(model, terms, data.labels[sample[k]], columns,
                    by_row.data() + k * rivals_ * terms_);
      weights[k] = weight_of(data.weights, sample[k]);
    }
  });
  store(by_row, weights);
}

/// The rows that equal weights find hardest come first, so that a poor candidate shows early.
void Margins::store(const Eigen::ArrayXXf& by_row, std::span<const double> weights) {
  std::vector<float> difficulty(rows_);
  for (Index k = 0; k < rows_; ++k) {
    difficulty[k] = by_row.col(k).reshaped(terms_, rivals_).colwise().sum().maxCoeff();
  }
  std::vector<Index> order = all_indices(rows_);
  std::ranges::stable_sort(order, std::greater{}, [&](Index k) { return difficulty[k]; });
  const double total = as_array(weights).sum();
  row_weights_.resize(compute::padded(rows_, block_rows_));
  std::ranges::transform(order, row_weights_.begin(),
                         [&](Index k) { return static_cast<float>(weights[k] / total); });
  panels_.resize(row_weights_.size() * rivals_ * terms_);
  for (std::size_t first = 0; first < rows_; first += block_rows_) {
    for (std::size_t rival = 0; rival < rivals_; ++rival) {
      compute::fill_panels(std::min(block_rows_, rows_ - first), terms_,
                           &panels_[(first * rivals_ + rival * block_rows_) * terms_],
                           [&](std::size_t k, std::size_t t) {
                             return by_row.col(order[first + k]).data()[rival * terms_ + t];
                           });
    }
  }
}

void Margins::add_losses(compute::MarginLoss loss, const Eigen::ArrayXXf& weights,
                         std::span<const double> cutoffs, std::span<double> losses,
                         Run& run) const {
  const std::size_t threads = panels_.size() * losses.size() < kMinParallelWork ? 1 : run.threads();
  const std::size_t share = (losses.size() + threads - 1) / threads;
  const std::size_t width = rivals_ * block_rows_;
  run.parallel_for(
      (losses.size() + share - 1) / share, [&](std::size_t item, std::size_t /*worker*/) {
        std::vector<std::size_t> alive(std::min(share, losses.size() - item * share));
        std::iota(alive.begin(), alive.end(), item * share);
        Buffer<float> margins;
        margins.reserve(alive.size() * width);
        std::vector<const float*> sources(alive.size());
        std::vector<float*> out(alive.size());
        for (std::size_t first = 0; first < rows_ && !alive.empty(); first += block_rows_) {
          for (std::size_t k = 0; k < alive.size(); ++k) {
            sources[k] = weights.data() + alive[k] * terms_;
            out[k] = margins.data() + k * width;
          }
          // The panels of a block's rivals follow each other, as the columns of one tile.
          compute::routines<float>().tile(
              {compute::Formula::dot, 1, 0}, sources.data(), alive.size(),
              {&panels_[first * rivals_ * terms_], terms_, width}, false, out.data());
          for (std::size_t k = 0; k < alive.size(); ++k)
            losses[alive[k]] += loss(out[k], rivals_, &row_weights_[first], block_rows_);
          std::erase_if(
              alive, [&](std::size_t candidate) { return losses[candidate] > cutoffs[candidate]; });
        }
      });
}

}  // namespace swarmsvm
