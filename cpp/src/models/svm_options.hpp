// What an SVM's options mean: shared by the fit and by the search.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "swarmsvm/svm.hpp"

namespace swarmsvm {

/// Throws std::invalid_argument for a parameter out of range.
void check_options(const SvmOptions& options, std::size_t classes);

/// The factor on C of each class, given how many training rows of any weight each has.
[[nodiscard]] std::vector<double> class_factors(const SvmOptions& options,
                                                std::span<const double> class_sizes);

/// Throws std::invalid_argument unless two classes or more take part.
void check_class_count(std::size_t count);

}  // namespace swarmsvm
