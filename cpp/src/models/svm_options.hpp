// What an SVM's options mean: shared by the fit and by the search.
#pragma once

#include <cstddef>

#include "models/classes.hpp"
#include "swarmsvm/svm.hpp"

namespace swarmsvm {

/// Throws std::invalid_argument for a parameter out of range.
void check_options(const SvmOptions& options, std::size_t classes);

}  // namespace swarmsvm
