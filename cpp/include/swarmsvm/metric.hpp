// The scores that a search computes natively. Larger is better.
#pragma once

#include <cstdint>

namespace swarmsvm {

enum class Metric : std::uint8_t {
  accuracy,
  /// The mean recall of the classes that occur.
  balanced_accuracy,
  /// Of one positive class.
  f1,
  /// The mean F1 of the classes that occur or are predicted.
  f1_macro,
  /// The same, weighted by each class's rows.
  f1_weighted,
  /// Two classes only; the second is positive.
  roc_auc,
  /// Matthews' correlation coefficient.
  mcc,
  // The rest are for regression.
  r2,
  negative_squared_error,
  negative_absolute_error,
};

[[nodiscard]] constexpr bool is_for_regression(Metric metric) { return metric >= Metric::r2; }

/// The score of perfect predictions.
[[nodiscard]] constexpr double best_score(Metric metric) { return metric <= Metric::r2 ? 1 : 0; }

}  // namespace swarmsvm
