// The scores that a search computes natively. Larger is better, and 1 is perfect.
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
};

}  // namespace swarmsvm
