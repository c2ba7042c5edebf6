#include "models/svm_options.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "kernels/kernel_space.hpp"
#include "runtime/checks.hpp"

namespace swarmsvm {

void check_options(const SvmOptions& options, std::size_t classes) {
  check_kernel(options.kernel);
  require(options.c > 0, "C must be a number above 0; got ", options.c, ".");
  const double nu = options.nu.value_or(1);
  require(nu > 0 && nu <= 1, "nu must be above 0 and at most 1; got ", nu, ".");
  require(options.epsilon >= 0 && std::isfinite(options.epsilon),
          "epsilon must be a finite number of 0 or more; got ", options.epsilon, ".");
  require_positive("tol", options.tolerance);
  require_positive("cache_size", options.cache_megabytes);
  require(options.max_iterations >= -1, "max_iter must be -1 (no limit) or more; got ",
          options.max_iterations, ".");
  require(options.class_weights.empty() || options.class_weights.size() >= classes,
          "class_weight must have a value for each of the ", classes, " classes; got ",
          options.class_weights.size(), ".");
  for (const double weight : options.class_weights) {
    require(weight >= 0 && std::isfinite(weight),
            "class_weight must be finite and not negative; got ", weight, ".");
  }
}

std::vector<double> class_factors(const SvmOptions& options, std::span<const double> class_sizes) {
  std::vector<double> factors = options.class_weights;
  factors.resize(class_sizes.size(), 1.0);
  if (options.balance_classes) {
    const auto present = std::ranges::count_if(class_sizes, [](double size) { return size > 0; });
    const double mean =
        std::accumulate(class_sizes.begin(), class_sizes.end(), 0.0) / static_cast<double>(present);
    std::ranges::transform(class_sizes, factors.begin(),
                           [mean](double size) { return size > 0 ? mean / size : 0; });
  }
  return factors;
}

void check_class_count(std::size_t count) {
  require(count > 0,
          "Every row has zero weight: sample_weight and class_weight must leave 2 classes.");
  require(count > 1,
          "The number of classes must be 2 or more; got 1 class with a sample_weight and "
          "class_weight above zero.");
}

}  // namespace swarmsvm
