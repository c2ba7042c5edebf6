// One-against-one voting, for every multiclass model.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "swarmsvm/matrix.hpp"

namespace swarmsvm {

struct ClassPair {
  Index first;
  Index second;
};

/// (0, 1), (0, 2), ..., (1, 2), ...
[[nodiscard]] std::vector<ClassPair> class_pairs(std::size_t classes);

/// The votes for a batch of rows.
class Ballot {
 public:
  void reset(std::size_t rows, std::size_t classes);

  /// A positive value is a vote for the pair's first class, and any other for its second.
  void add(ClassPair pair, const double* values);

  /// The votes, plus the summed values squeezed into (-1/3, 1/3) so that they only break ties.
  [[nodiscard]] double score(std::size_t row, std::size_t label) const;

  /// Rows by classes.
  void write_scores(std::span<double> out) const;

  /// Without `break_ties`, a tie goes to the lowest class.
  [[nodiscard]] Index winner(std::size_t row, bool break_ties) const;

  /// The sum of the values in favour of a class.
  [[nodiscard]] double confidence(std::size_t row, std::size_t label) const {
    return confidence_[label * rows_ + row];
  }

 private:
  std::size_t rows_ = 0;
  std::size_t classes_ = 0;
  std::vector<double> votes_;
  std::vector<double> confidence_;
};

}  // namespace swarmsvm
