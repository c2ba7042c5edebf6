// The container of the stored format: named arrays of numbers. docs/formats.md has the layout.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "runtime/checks.hpp"

namespace swarmsvm {

class Archive {
 public:
  /// An empty archive for an object of this kind.
  explicit Archive(std::string kind) : kind_(std::move(kind)) {}

  /// Throws std::invalid_argument for bytes that are damaged, too new, or of another kind.
  [[nodiscard]] static Archive parse(std::string_view bytes, std::string_view kind);

  [[nodiscard]] std::string to_bytes() const;

  /// Takes numbers, booleans and enumerations.
  template <class T>
  void write(const std::string& name, const std::vector<T>& values) {
    std::vector<Stored<T>> stored;
    stored.reserve(values.size());
    for (const T value : values) stored.push_back(static_cast<Stored<T>>(value));
    fields_[name] = std::move(stored);
  }

  template <class T>
  void write(const std::string& name, T value) {
    write(name, std::vector<T>{value});
  }

  template <class T>
  void read(const std::string& name, std::vector<T>& values) const {
    const auto field = fields_.find(name);
    const auto* stored =
        field == fields_.end() ? nullptr : std::get_if<std::vector<Stored<T>>>(&field->second);
    require(stored != nullptr, kDamaged, "it has no field '", name, "'.");
    values.clear();
    values.reserve(stored->size());
    for (const auto value : *stored) values.push_back(static_cast<T>(value));
  }

  template <class T>
  void read(const std::string& name, T& value) const {
    std::vector<T> values;
    read(name, values);
    require(values.size() == 1, kDamaged, "its field '", name, "' is not one value.");
    value = values[0];
  }

  static constexpr const char* kDamaged = "The stored model is damaged: ";

 private:
  template <class T>
  using Stored = std::conditional_t<std::is_floating_point_v<T>, double, std::int64_t>;
  using Field = std::variant<std::vector<std::int64_t>, std::vector<double>>;

  std::string kind_;
  std::map<std::string, Field> fields_;
};

}  // namespace swarmsvm
