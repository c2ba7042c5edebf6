// From the values of a candidate to the options of its model.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <type_traits>

#include "runtime/checks.hpp"
#include "swarmsvm/kernel.hpp"

namespace swarmsvm {

/// `with_number(parameter, value)` returns options in which the parameter has that value, and
/// `copy(parameter, from, to)` copies it.
template <class Search, class Options = decltype(Search::base),
          class Parameter = decltype(decltype(Search::axes)::value_type::parameter)>
[[nodiscard]] Options apply_axes(
    const Search& search, std::span<const double> values,
    std::type_identity_t<Options(Parameter, double)> with_number,
    std::type_identity_t<void(Parameter, const Options&, Options&)> copy) {
  require(values.size() == search.axes.size(), "The search must have an axis for each of its ",
          values.size(), " coordinates; got ", search.axes.size(), ".");
  auto options = search.base;
  for (std::size_t a = 0; a < values.size(); ++a) {
    const auto& [parameter, choices] = search.axes[a];
    if (choices.empty()) {
      copy(parameter, with_number(parameter, values[a]), options);
      continue;
    }
    require_between("The number of a choice", values[a], 0,
                    static_cast<double>(choices.size() - 1));
    copy(parameter, choices[static_cast<std::size_t>(values[a])], options);
  }
  return options;
}

/// A kernel each of whose numbers is this one.
[[nodiscard]] inline Kernel kernel_with_number(double value) {
  return {.gamma_rule = GammaRule::given,
          .gamma = value,
          .degree = static_cast<int>(std::clamp(value, -1.0, 1e9)),
          .coef0 = value};
}

/// Copies a parameter of the kernel, and ignores any other.
template <class Parameter>
void copy_kernel_parameter(Parameter parameter, const Kernel& from, Kernel& to) {
  if (parameter == Parameter::kernel) to.type = from.type;
  if (parameter == Parameter::degree) to.degree = from.degree;
  if (parameter == Parameter::coef0) to.coef0 = from.coef0;
  if (parameter != Parameter::gamma) return;
  to.gamma_rule = from.gamma_rule;
  to.gamma = from.gamma;
}

inline constexpr const char* kNotNumeric = "An axis without choices must set a numeric parameter.";

}  // namespace swarmsvm
