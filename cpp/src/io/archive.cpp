#include "io/archive.hpp"

#include <bit>
#include <cstring>

namespace swarmsvm {
namespace {

static_assert(std::endian::native == std::endian::little, "The stored format is little-endian.");

constexpr std::string_view kMagic = "SWARMSVM";
constexpr std::uint64_t kVersion = 1;
constexpr std::size_t kWord = 8;

/// 64-bit FNV-1a.
std::uint64_t checksum(std::string_view bytes) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  return hash;
}

void append_word(std::string& bytes, std::uint64_t word) {
  bytes.append(reinterpret_cast<const char*>(&word), kWord);
}

void append_text(std::string& bytes, std::string_view text) {
  append_word(bytes, text.size());
  bytes.append(text);
}

class Cursor {
 public:
  explicit Cursor(std::string_view bytes) : rest_(bytes) {}

  [[nodiscard]] bool at_end() const { return rest_.empty(); }

  std::string_view take(std::uint64_t count, std::size_t size = 1) {
    require(count <= rest_.size() / size, Archive::kDamaged, "it ends too early.");
    const std::string_view taken = rest_.substr(0, count * size);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::uint64_t word() { return words<std::uint64_t>(1)[0]; }
  std::string_view text() { return take(word()); }

  template <class T>
  std::vector<T> words(std::uint64_t count) {
    const std::string_view taken = take(count, kWord);
    std::vector<T> values(count);
    if (count > 0) std::memcpy(values.data(), taken.data(), taken.size());
    return values;
  }

 private:
  std::string_view rest_;
};

}  // namespace

std::string Archive::to_bytes() const {
  std::string bytes(kMagic);
  append_word(bytes, kVersion);
  append_text(bytes, kind_);
  for (const auto& [name, field] : fields_) {
    append_text(bytes, name);
    append_word(bytes, field.index());
    std::visit(
        [&](const auto& values) {
          append_word(bytes, values.size());
          bytes.append(reinterpret_cast<const char*>(values.data()), values.size() * kWord);
        },
        field);
  }
  append_word(bytes, checksum(bytes));
  return bytes;
}

Archive Archive::parse(std::string_view bytes, std::string_view kind) {
  require(bytes.starts_with(kMagic), "These bytes are not a stored swarmsvm model.");
  require(bytes.size() >= 3 * kWord, kDamaged, "it ends too early.");
  const std::string_view body = bytes.substr(0, bytes.size() - kWord);
  Cursor cursor(body.substr(kMagic.size()));
  const std::uint64_t version = cursor.word();
  require(version <= kVersion, "The model has format version ", version,
          ", and this swarmsvm reads up to ", kVersion, ". Upgrade swarmsvm.");
  require(Cursor(bytes.substr(body.size())).word() == checksum(body), kDamaged,
          "its checksum does not match.");
  Archive archive{std::string(cursor.text())};
  require(archive.kind_ == kind, "The stored object is not of the kind '", kind, "'.");
  while (!cursor.at_end()) {
    Field& field = archive.fields_[std::string(cursor.text())];
    const bool is_real = cursor.word() == 1;
    const std::uint64_t count = cursor.word();
    field = is_real ? Field(cursor.words<double>(count)) : Field(cursor.words<std::int64_t>(count));
  }
  return archive;
}

}  // namespace swarmsvm
