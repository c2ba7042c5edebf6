#include "data/categories.hpp"

#include <charconv>
#include <cmath>
#include <memory>

#include "runtime/constants.hpp"
#include "swarmsvm/preprocess.hpp"

namespace swarmsvm {

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view blanks = " \t\n\v\f\r";
  const std::size_t first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(blanks) + 1 - first);
}

std::optional<double> parse_number(std::string_view text) {
  if (text == "true" || text == "True" || text == "TRUE") return 1;
  if (text == "false" || text == "False" || text == "FALSE") return 0;
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double value = 0;
  const char* const first = std::to_address(text.begin());
  const auto [stop, error] = std::from_chars(first, first + text.size(), value);
  if (error != std::errc{} || stop != first + text.size()) return std::nullopt;
  return value;
}

Categories::Categories(std::span<const std::string> names) {
  bool are_numbers = true;
  for (int code = 0; const std::string& name : names) {
    const double number = parse_number(name).value_or(kNaN);
    const bool is_new_number = std::isfinite(number) && by_number_.emplace(number, code).second;
    are_numbers = are_numbers && (is_new_number || name.empty());
    numbers_.push_back(number);
    if (name.empty()) gap_code_ = code;
    by_name_.emplace(name, code++);
  }
  if (!are_numbers) numbers_.clear();
}

int Categories::code_of_text(std::string_view text) const {
  if (const auto named = by_name_.find(text); named != by_name_.end()) return named->second;
  const std::optional<double> number = parse_number(text);
  const auto equal = number && !std::isnan(*number) ? by_number_.find(*number) : by_number_.end();
  return equal == by_number_.end() ? -1 : equal->second;
}

double Categories::value_of_text(std::string_view text) const {
  const int code = code_of_text(text);
  if (numbers_.empty()) return code;
  // No category has an infinite value.
  return code < 0 ? kInfinity : numbers_[static_cast<std::size_t>(code)];
}

double Categories::code_of_value(double value) const {
  if (std::isnan(value)) return gap_code_;
  if (numbers_.empty()) return value;
  const auto equal = by_number_.find(value);
  return equal == by_number_.end() ? -1 : equal->second;
}

std::vector<int> category_codes(std::span<const std::string> names,
                                std::span<const std::string> cells) {
  const Categories known(names);
  std::vector<int> codes;
  codes.reserve(cells.size());
  for (const std::string& cell : cells) codes.push_back(known.code_of_text(cell));
  return codes;
}

}  // namespace swarmsvm
