// One fold of a twin search, with everything that does not depend on C1 and C2.
#pragma once

#include <array>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "models/classes.hpp"
#include "models/twin/pair.hpp"
#include "search/fold_table.hpp"

namespace swarmsvm {

/// It is immutable, so threads may share it.
class TwinFold {
 public:
  /// It serves penalties up to `largest_c`. With `keeps_pairs` it factors every pair now; otherwise
  /// each call of score does, one pair at a time.
  TwinFold(const SearchData& data, std::size_t fold, const FoldGroup& group, TwinOptions options,
           std::size_t classes, double largest_c, bool keeps_pairs, Run& run);

  [[nodiscard]] double bytes() const;

  /// One for each (C1, C2). A half is solved once for each of its values, from the one below.
  [[nodiscard]] std::vector<FoldScore> score(std::span<const std::array<double, 2>> penalties,
                                             const TwinSearch& model,
                                             twin::Multipliers& multipliers, Run& run) const;

 private:
  struct Factored {
    Factored(const TwinFold& fold, ClassPair classes, Run& run);

    twin::Pair pair;
    linalg::Matrix test_kernel;
  };

  /// Of the test rows, from one half.
  struct Distances {
    std::vector<double> values;
    bool converged = true;
  };

  [[nodiscard]] Distances measure(const Factored& factored, const twin::HalfPlanes& half) const;

  /// Fills in the distances for each C of the path.
  void walk(const Factored& factored, std::size_t half, std::map<double, Distances>& path,
            twin::Multipliers& multipliers, Run& run) const;

  const SearchData& data_;
  std::size_t fold_;
  TwinOptions options_;
  std::size_t class_count_;
  double largest_c_;
  FoldTable table_;
  Classes classes_;
  twin::Source source_;
  std::vector<ClassPair> pairs_;
  std::vector<std::unique_ptr<Factored>> factored_;
};

}  // namespace swarmsvm
