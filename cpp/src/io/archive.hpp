// The container of the stored format: named lists of numbers or texts. docs/formats.md has the
// layout.
#pragma once

#include <bit>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>
#include <vector>

#include "runtime/buffer.hpp"
#include "runtime/checks.hpp"

namespace swarmsvm {

inline constexpr const char* kDamaged = "The stored model is damaged: ";
inline constexpr std::string_view kMagic = "SWARMSVM";
inline constexpr std::uint64_t kFormatVersion = 3;
inline constexpr std::size_t kWord = 8;

static_assert(std::endian::native == std::endian::little, "The stored format is little-endian.");

/// The numbers are part of the format.
enum class FieldType : std::uint8_t { int64, float64, text, uint32, float32 };

template <class T>
inline constexpr FieldType kFieldType = std::is_floating_point_v<T>        ? FieldType::float64
                                        : std::is_same_v<T, std::uint32_t> ? FieldType::uint32
                                                                           : FieldType::int64;

/// Whether a T in memory has the bytes that are stored. The rest are widened to int64.
template <class T>
inline constexpr bool kIsStoredAsItIs = sizeof(T) == 8 || kFieldType<T> == FieldType::uint32;

/// Collects the pieces of a stored object. A list that it is lent must outlive it.
class ArchiveWriter {
 public:
  explicit ArchiveWriter(std::string_view kind);
  ArchiveWriter(ArchiveWriter&&) = default;  // A copy's pieces would point into the original.

  /// Goes before the names of the fields that follow.
  void set_prefix(std::string prefix) { prefix_ = std::move(prefix); }

  /// Takes numbers, booleans and enumerations.
  template <class T>
  void write(const std::string& name, T value) {
    write(name, std::vector<T>{value});
  }

  template <class T>
  void write(const std::string& name, std::vector<T>&& values) {  // NOLINT(*-not-moved)
    if constexpr (kIsStoredAsItIs<T>) {
      begin_field(name, kFieldType<T>, values.size());
      add_copy(bytes_of(values));
    } else {
      std::vector<std::int64_t> widened;
      widened.reserve(values.size());
      for (const T value : values) widened.push_back(static_cast<std::int64_t>(value));
      write(name, std::move(widened));
    }
  }

  template <class T>
  void write(const std::string& name, const std::vector<T>& values) {
    write_joined<T>(name, {&values});
  }

  /// One field with the values of all the lists.
  template <class T>
  void write_joined(const std::string& name, const std::vector<const std::vector<T>*>& lists) {
    static_assert(kIsStoredAsItIs<T>);
    std::size_t count = 0;
    for (const auto* list : lists) count += list->size();
    if constexpr (std::is_floating_point_v<T>) {
      if (write_as_float32(name, lists, count)) return;
    }
    begin_field(name, kFieldType<T>, count);
    for (const auto* list : lists) add_view(bytes_of(*list));
  }

  void write(const std::string& name, const std::vector<std::string>& texts);

  /// Adds the checksum, and returns all the bytes in order.
  [[nodiscard]] std::span<const std::string_view> finish();
  [[nodiscard]] std::string finish_as_bytes();

 private:
  template <class T>
  static std::string_view bytes_of(const std::vector<T>& values) {
    return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
  }

  /// Unless that would change a value, or save little.
  bool write_as_float32(const std::string& name,
                        const std::vector<const std::vector<double>*>& lists, std::size_t count);
  void begin_field(const std::string& name, FieldType type, std::size_t count);
  void add_word(std::uint64_t word);
  void add_text(std::string_view text);
  void add_copy(std::string_view bytes) { pending_.append(bytes); }
  void add_view(std::string_view bytes);
  void end_piece();

  std::string prefix_;
  std::string pending_;
  std::deque<std::string> owned_;
  std::vector<Buffer<float>> narrowed_;
  std::vector<std::string_view> pieces_;
};

/// The fields of a stored object. Each can be read once, as it is handed over without a copy.
class ArchiveReader {
 public:
  /// Fills its argument with the next bytes, or throws.
  using Source = std::function<void(std::span<char>)>;
  using Field = std::variant<std::vector<std::int64_t>, std::vector<double>,
                             std::vector<std::string>, std::vector<std::uint32_t>>;

  /// Throws std::invalid_argument for bytes that are damaged, too new, or of another kind.
  ArchiveReader(std::size_t size, const Source& source, std::string_view kind);

  /// Goes before the names of the fields that are read next.
  void set_prefix(std::string prefix) { prefix_ = std::move(prefix); }

  [[nodiscard]] std::size_t count(const std::string& name);

  template <class T>
  void read(const std::string& name, std::vector<T>& values) {
    Field field = std::move(find(name));
    if constexpr (std::is_constructible_v<Field, std::vector<T>>) {
      if (auto* const same = std::get_if<std::vector<T>>(&field)) return values.swap(*same);
    }
    if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
      if (const auto* const wide = std::get_if<std::vector<std::int64_t>>(&field)) {
        values.clear();
        values.reserve(wide->size());
        for (const std::int64_t value : *wide) values.push_back(static_cast<T>(value));
        return;
      }
    }
    require(false, kDamaged, "its field '", name, "' has the wrong type.");
  }

  template <class T>
  void read(const std::string& name, T& value) {
    std::vector<T> values;
    read(name, values);
    require(values.size() == 1, kDamaged, "its field '", name, "' is not one value.");
    value = values[0];
  }

  template <class T>
  [[nodiscard]] T get(const std::string& name) {
    T value{};
    read(name, value);
    return value;
  }

 private:
  [[nodiscard]] Field& find(const std::string& name);

  std::string prefix_;
  std::map<std::string, Field> fields_;
};

/// It keeps a view of the bytes.
[[nodiscard]] ArchiveReader::Source source_of(std::string_view bytes);

}  // namespace swarmsvm
