#include <algorithm>

#include "io/archive.hpp"
#include "io/checksum.hpp"

namespace swarmsvm {
namespace {

constexpr const char* kCutShort = "it ends too early, so it was cut short or changed.";
/// Lists are read in parts that stay in the cache for their checksum.
constexpr std::size_t kValuesInCache = 1 << 14;

/// The bytes before the stored checksum. It allocates nothing that they are too few to fill.
class Body {
 public:
  Body(std::size_t size, const ArchiveReader::Source& source) : source_(&source), left_(size) {
    std::string magic(kMagic.size(), '\0');
    if (size >= magic.size()) fill<char>(magic);
    require(magic == kMagic, "This is not a stored swarmsvm model.");
    require_room(2, kWord);
    left_ -= kWord;
    const std::uint64_t version = word();
    require(version <= kFormatVersion, "The model has format version ", version,
            ", and this swarmsvm reads up to ", kFormatVersion, ". Upgrade swarmsvm.");
    is_version_1_ = version == 1;
  }

  [[nodiscard]] bool at_end() const { return left_ == 0; }

  std::string text() {
    const std::uint64_t size = word();
    require_room(size, 1);
    std::string text(size, '\0');
    fill<char>(text);
    return text;
  }

  ArchiveReader::Field field() {
    const std::uint64_t type = word();
    require(type <= static_cast<std::uint64_t>(FieldType::float32), kDamaged,
            "a field has an unknown type.");
    const std::uint64_t count = word();
    switch (static_cast<FieldType>(type)) {
      case FieldType::int64: return numbers<std::int64_t>(count);
      case FieldType::float64: return numbers<double>(count);
      case FieldType::uint32: return numbers<std::uint32_t>(count);
      case FieldType::float32: return numbers<double, float>(count);
      case FieldType::text: break;
    }
    require_room(count, kWord);
    std::vector<std::string> texts(count);
    for (std::string& each : texts) each = text();
    return texts;
  }

  void verify() {
    const std::uint64_t expected = is_version_1_ ? fnv_ : checksum_.value();
    left_ = kWord;
    require(word() == expected, kDamaged,
            "its checksum does not match, so it was cut short or changed.");
  }

 private:
  void require_room(std::uint64_t count, std::size_t size) const {
    require(count <= left_ / size, kDamaged, kCutShort);
  }

  template <class T>
  void fill(std::span<T> values) {
    char* const bytes = reinterpret_cast<char*>(values.data());
    (*source_)({bytes, values.size_bytes()});
    left_ -= values.size_bytes();
    checksum_.add({bytes, values.size_bytes()});
    if (is_version_1_) fnv_ = fnv1a({bytes, values.size_bytes()}, fnv_);
  }

  std::uint64_t word() {
    require_room(1, kWord);
    std::uint64_t value = 0;
    fill(std::span(&value, 1));
    return value;
  }

  template <class T, class Stored = T>
  std::vector<T> numbers(std::uint64_t count) {
    require_room(count, sizeof(Stored));
    std::vector<T> values;
    reserve_huge(values, count);
    std::vector<Stored> part;
    while (values.size() < count) {
      part.resize(std::min<std::size_t>(kValuesInCache, count - values.size()));
      fill<Stored>(part);
      values.insert(values.end(), part.begin(), part.end());
    }
    return values;
  }

  const ArchiveReader::Source* source_;
  std::size_t left_;
  Checksum checksum_;
  std::uint64_t fnv_ = kFnvStart;
  bool is_version_1_ = true;  ///< Until the version is known, both checksums are kept.
};

}  // namespace

ArchiveReader::Source source_of(std::string_view bytes) {
  return [bytes](std::span<char> out) mutable {
    bytes.remove_prefix(bytes.copy(out.data(), out.size()));
  };
}

ArchiveReader::ArchiveReader(std::size_t size, const Source& source, std::string_view kind) {
  Body body(size, source);
  const std::string stored_kind = body.text();
  while (!body.at_end()) {
    std::string name = body.text();
    fields_.insert_or_assign(std::move(name), body.field());
  }
  body.verify();
  require(stored_kind == kind, "The stored object is not of the kind '", kind, "'.");
}

std::size_t ArchiveReader::count(const std::string& name) {
  return std::visit([](const auto& values) { return values.size(); }, find(name));
}

ArchiveReader::Field& ArchiveReader::find(const std::string& name) {
  const auto field = fields_.find(prefix_ + name);
  require(field != fields_.end(), kDamaged, "it has no field '", prefix_, name, "'.");
  return field->second;
}

}  // namespace swarmsvm
