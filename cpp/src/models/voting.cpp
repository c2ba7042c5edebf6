#include "models/voting.hpp"

#include <cmath>

#include "compute/dispatch.hpp"

namespace swarmsvm {

std::vector<ClassPair> class_pairs(std::size_t classes) {
  std::vector<ClassPair> pairs;
  for (Index first = 0; first < classes; ++first) {
    for (Index second = first + 1; second < classes; ++second) pairs.push_back({first, second});
  }
  return pairs;
}

void Ballot::reset(std::size_t rows, std::size_t classes) {
  rows_ = rows;
  classes_ = classes;
  votes_.assign(rows * classes, 0.0);
  confidence_.assign(rows * classes, 0.0);
}

void Ballot::add(ClassPair pair, const double* values) {
  const std::size_t first = pair.first * rows_;
  const std::size_t second = pair.second * rows_;
  compute::table().add_votes(values, rows_, votes_.data() + first, votes_.data() + second,
                             confidence_.data() + first, confidence_.data() + second);
}

double Ballot::score(std::size_t row, std::size_t label) const {
  const double sum = confidence(row, label);
  return votes_[label * rows_ + row] + sum / (3 * (std::abs(sum) + 1));
}

void Ballot::write_scores(std::span<double> out) const {
  for (std::size_t row = 0; row < rows_; ++row) {
    for (std::size_t c = 0; c < classes_; ++c) out[row * classes_ + c] = score(row, c);
  }
}

Index Ballot::winner(std::size_t row, bool break_ties) const {
  const auto merit = [&](std::size_t label) {
    return break_ties && classes_ > 2 ? score(row, label) : votes_[label * rows_ + row];
  };
  Index best = 0;
  for (Index label = 1; label < classes_; ++label) best = merit(label) > merit(best) ? label : best;
  return best;
}

}  // namespace swarmsvm
