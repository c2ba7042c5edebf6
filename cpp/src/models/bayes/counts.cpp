#include "models/bayes/counts.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "compute/dispatch.hpp"
#include "data/eigen_views.hpp"
#include "data/row_lists.hpp"
#include "data/validation.hpp"
#include "runtime/checks.hpp"
#include "runtime/machine.hpp"

namespace swarmsvm {
namespace {

constexpr double kMaxCodes = 1 << 24;
constexpr std::size_t kMaxChunks = 64;
constexpr double kMaxCancellation = 1e3;

bool are_columns(std::span<const Index> columns, std::size_t width) {
  return std::ranges::adjacent_find(columns, std::greater_equal{}) == columns.end() &&
         (columns.empty() || columns.back() < width);
}

/// A row of each class is usually near enough to its means, and a constant column is exact.
void guess_means(const BayesData& data, std::span<const Index> rows, NaiveBayesCounts& counts) {
  std::vector<bool> is_guessed(data.classes);
  for (const Index row : rows) {
    const Index label = data.labels[row];
    if (is_guessed[label] || weight_of(data.weights, row) == 0) continue;
    is_guessed[label] = true;
    std::ranges::transform(data.x.row(row), &counts.means[label * counts.features],
                           [](double value) { return std::isfinite(value) ? value : 0; });
  }
}

/// Measures deviations from the present means, and corrects those. Returns whether they were so far
/// off that the variances lost digits, which a second pass does not.
bool refine_moments(const BayesData& data, std::span<const Index> rows, NaiveBayesCounts& counts,
                    Run& run) {
  const auto add_moments = compute::table().add_moments;
  const std::size_t cells = counts.means.size();
  const std::size_t least_rows = 100'000 / counts.features + 16 * data.classes;
  const std::size_t chunks = std::clamp<std::size_t>(rows.size() / least_rows, 1, kMaxChunks);
  Eigen::ArrayXXd partial =
      Eigen::ArrayXXd::Zero(3 * std::ssize(counts.means), static_cast<Eigen::Index>(chunks));
  run.parallel_for(chunks, [&](std::size_t chunk, std::size_t /*worker*/) {
    for (std::size_t k = chunk * rows.size() / chunks; k < (chunk + 1) * rows.size() / chunks;
         ++k) {
      const std::size_t first = data.labels[rows[k]] * counts.features;
      double* const own = partial.data() + 3 * cells * chunk + first;
      add_moments(data.x.row(rows[k]).data(), counts.features, weight_of(data.weights, rows[k]),
                  &counts.means[first], own, own + cells, own + 2 * cells);
    }
  });
  const Eigen::ArrayXd sums = partial.rowwise().sum();
  require(sums.allFinite(), "Input X contains infinity or a value too large for float64.");
  bool lost_digits = false;
  for (std::size_t cell = 0; cell < cells; ++cell) {
    const double* const own = sums.data() + cell;
    const double shift = own[0] > 0 ? own[cells] / own[0] : 0;
    counts.totals[cell] = own[0];
    counts.means[cell] += shift;
    counts.squares[cell] = std::max(own[2 * cells] - shift * own[cells], 0.0);
    lost_digits = lost_digits || own[2 * cells] > kMaxCancellation * counts.squares[cell];
  }
  return lost_digits;
}

[[noreturn]] void refuse_code(double code) {
  throw std::invalid_argument(
      join("A category code must be a whole number below ", kMaxCodes, "; got ", code, "."));
}

void count_codes(const BayesData& data, std::span<const Index> rows, NaiveBayesCounts& counts,
                 Run& run) {
  const auto for_codes = [&](auto use) {
    for (std::size_t k = 0; k < rows.size() && !data.categorical.empty(); ++k) {
      if (k % 4096 == 0) run.poll();
      const auto row = data.x.row(rows[k]);
      for (std::size_t j = 0; j < data.categorical.size(); ++j) {
        if (row[data.categorical[j]] >= 0) use(rows[k], j, row[data.categorical[j]]);
      }
    }
  };
  auto& starts = counts.code_starts;
  starts.assign(data.categorical.size() + 1, 0);
  for_codes([&](Index /*row*/, std::size_t j, double code) {
    if (code >= kMaxCodes || code != static_cast<Index>(code)) refuse_code(code);
    starts[j + 1] = std::max<std::size_t>(starts[j + 1], static_cast<Index>(code) + 1);
  });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  require_memory(32 * static_cast<double>(starts.back() * data.classes), "Counting the categories",
                 "Drop the columns that have the most.");
  counts.code_totals.assign(starts.back() * data.classes, 0.0);
  for_codes([&](Index row, std::size_t j, double code) {
    counts.code_totals[(starts[j] + static_cast<Index>(code)) * data.classes + data.labels[row]] +=
        weight_of(data.weights, row);
  });
}

}  // namespace

/// The pairwise update of Chan, Golub and LeVeque.
void Moments::add(const Moments& other) {
  if (other.total == 0) return;
  const double difference = other.mean - mean;
  const double share = other.total / (total + other.total);
  squares += other.squares + total * share * difference * difference;
  mean += share * difference;
  total += other.total;
}

void check_data(const BayesData& data) {
  check_shape(data.x);
  check_weights(data.weights, data.x.rows);
  require(check_labels(data.labels, data.x.rows) <= data.classes, "The labels must be below ",
          data.classes, ".");
  require(data.classes >= 2, "The number of classes must be 2 or more; got 1 class.");
  require(are_columns(data.categorical, data.x.columns),
          "The categorical columns must ascend strictly, and stay below ", data.x.columns, ".");
  require_memory(128 * static_cast<double>(data.classes) * static_cast<double>(data.x.columns),
                 "This fit", "Use fewer classes or features.");
}

NaiveBayesCounts count_rows(const BayesData& data, std::span<const Index> rows, Run& run) {
  NaiveBayesCounts counts;
  counts.features = data.x.columns;
  counts.class_totals.resize(data.classes);
  for (const Index row : rows)
    counts.class_totals[data.labels[row]] += weight_of(data.weights, row);
  counts.totals = counts.means = counts.squares =
      std::vector<double>(data.classes * counts.features);
  counts.categorical.assign(data.categorical.begin(), data.categorical.end());
  if (data.categorical.size() < counts.features) {
    guess_means(data, rows, counts);
    if (refine_moments(data, rows, counts, run)) refine_moments(data, rows, counts, run);
  }
  count_codes(data, rows, counts, run);
  return counts;
}

NaiveBayesCounts merge(const NaiveBayesCounts& first, const NaiveBayesCounts& second) {
  NaiveBayesCounts both = first;
  as_array(both.class_totals) += as_array(second.class_totals);
  for (std::size_t cell = 0; cell < both.means.size(); ++cell) {
    Moments moments = moments_at(first, cell);
    moments.add(moments_at(second, cell));
    both.totals[cell] = moments.total;
    both.means[cell] = moments.mean;
    both.squares[cell] = moments.squares;
  }
  both.code_totals.clear();
  for (std::size_t j = 0; j < both.categorical.size(); ++j) {
    const std::size_t start = both.code_totals.size();
    for (const NaiveBayesCounts* part : {&first, &second}) {
      const std::size_t size = (part->code_starts[j + 1] - part->code_starts[j]) * both.classes();
      both.code_totals.resize(std::max(both.code_totals.size(), start + size));
      as_array(std::span(both.code_totals).subspan(start, size)) += as_array(
          std::span(part->code_totals).subspan(part->code_starts[j] * both.classes(), size));
    }
    both.code_starts[j + 1] = both.code_totals.size() / both.classes();
  }
  return both;
}

void check_counts(const NaiveBayesCounts& c) {
  const auto are_counts = [](const std::vector<double>& values, std::size_t size) {
    return values.size() == size && as_array(values).allFinite() && (as_array(values) >= 0).all();
  };
  const std::size_t cells = c.classes() * c.features;
  require(c.classes() >= 2 && c.features >= 1 && c.features <= kMaxSide &&
              are_counts(c.class_totals, c.classes()) && are_counts(c.totals, cells) &&
              are_counts(c.squares, cells) && c.means.size() == cells &&
              as_array(c.means).allFinite() && are_columns(c.categorical, c.features) &&
              c.code_starts.size() == c.categorical.size() + 1 &&
              std::ranges::is_sorted(c.code_starts) &&
              c.code_starts.back() <= c.code_totals.size() &&
              are_counts(c.code_totals, c.code_starts.back() * c.classes()),
          "The parts of the model do not fit together.");
}

}  // namespace swarmsvm
