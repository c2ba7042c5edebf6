// Cells of text as numbers, and the codes of a categorical column.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace swarmsvm {

[[nodiscard]] std::string_view trimmed(std::string_view text);

/// Empty unless the whole text is a number, with a decimal point in every locale. True is 1.
[[nodiscard]] std::optional<double> parse_number(std::string_view text);

/// A categorical column. Its *value* for a category is the number that names it, if all the names
/// are different numbers, and else its code.
class Categories {
 public:
  explicit Categories(std::span<const std::string> names);

  [[nodiscard]] bool has_numbers() const { return !numbers_.empty(); }

  /// As in category_codes.
  [[nodiscard]] int code_of_text(std::string_view text) const;
  [[nodiscard]] double value_of_text(std::string_view text) const;
  [[nodiscard]] double code_of_value(double value) const;

 private:
  std::map<std::string, int, std::less<>> by_name_;
  std::map<double, int> by_number_;
  /// By code, if the values are numbers.
  std::vector<double> numbers_;
  int gap_code_ = -1;
};

}  // namespace swarmsvm
