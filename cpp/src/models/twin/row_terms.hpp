// A half's rows through their products alone, for planes that are weighted sums of rows.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "models/twin/half.hpp"

namespace swarmsvm::twin {

/// The bias, the centring and the earlier directions each change the products of the mapped rows by
/// a term of rank one or two.
class RowTerms {
 public:
  /// Adds left[i] * right[j] to the product of rows i and j.
  struct Term {
    std::vector<double> left;
    std::vector<double> right;
  };

  RowTerms(const HalfProblem& problem, std::span<const Plane> earlier);

  [[nodiscard]] std::span<const Term> terms() const { return terms_; }

  /// Whether the two classes have the same mean, which makes the solution zero.
  [[nodiscard]] bool vanishes() const { return vanishes_; }

  /// The plane whose u is this weighted sum of the half's rows.
  [[nodiscard]] Plane plane_of(std::vector<double> weights) const;

 private:
  [[nodiscard]] std::vector<double> shares_of(RowRange range) const;

  HalfProblem problem_;
  std::vector<Plane> earlier_;
  std::vector<Term> terms_;  ///< Those of the earlier directions come first.
  std::vector<double> own_shares_;
  std::vector<double> products_with_mean_;
  bool vanishes_ = false;
};

}  // namespace swarmsvm::twin
