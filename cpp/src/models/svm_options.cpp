#include "models/svm_options.hpp"

#include <cmath>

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
  check_class_weights(options.class_weights, classes);
}

}  // namespace swarmsvm
