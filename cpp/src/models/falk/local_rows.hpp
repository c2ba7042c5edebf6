// The training rows of one neighbourhood.
#pragma once

#include <span>
#include <vector>

#include "models/falk/sites.hpp"
#include "models/machine_fit.hpp"

namespace swarmsvm::falk {

/// Multiplies the costs by each class's weight to the power of -`power`, keeping their sum.
void balance_costs(TrainingSet& set, double power);

/// One thread's workspace. A point has a row for each of its classes.
class LocalRows {
 public:
  /// Lists the rows in the order of the points, and writes their classes and count to the model.
  [[nodiscard]] TrainingSet list(const Sites& sites, std::span<const Index> points,
                                 bool is_calibrated, LocalSvm& model);

  /// Makes the kernel of the listed rows, and returns its gamma.
  double make_space(const Sites& sites, const FalkOptions& options);

  [[nodiscard]] std::span<const Index> point_of_row() const { return point_of_row_; }
  [[nodiscard]] const KernelSpace& space() const { return space_; }

 private:
  [[nodiscard]] DataView gather(const Sites& sites, bool ignores_constants);

  std::vector<Index> point_of_row_;
  StoredRows rows_;
  Buffer<double> values_;
  KernelSpace space_;
};

}  // namespace swarmsvm::falk
