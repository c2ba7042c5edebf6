// Kernel functions.
#pragma once

#include <cstdint>

namespace swarmsvm {

enum class KernelType : std::uint8_t {
  linear,      ///< x'z
  polynomial,  ///< (gamma x'z + coef0)^degree
  rbf,         ///< exp(-gamma |x - z|^2)
  sigmoid,     ///< tanh(gamma x'z + coef0)
  /// The data are kernel values: a row per sample, and a column per training sample.
  precomputed,
};

/// Where gamma comes from.
enum class GammaRule : std::uint8_t {
  scale,      ///< 1 / (features * the variance of all training values), or 1 if that is zero
  automatic,  ///< 1 / features
  given,      ///< Kernel::gamma
};

struct Kernel {
  KernelType type = KernelType::rbf;
  /// A fitted model's kernel always has GammaRule::given.
  GammaRule gamma_rule = GammaRule::scale;
  double gamma = 0;
  int degree = 3;
  double coef0 = 0;

  bool operator==(const Kernel&) const = default;
};

}  // namespace swarmsvm
