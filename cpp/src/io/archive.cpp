#include "io/archive.hpp"

#include <bit>
#include <utility>

#include "io/checksum.hpp"

namespace swarmsvm {
namespace {

static_assert(std::endian::native == std::endian::little, "The stored format is little-endian.");

constexpr std::uint64_t kVersion = 2;
constexpr std::size_t kWord = 8;
/// A shorter list is cheaper to copy than to write by itself.
constexpr std::size_t kLeastLent = 1 << 14;

class Cursor {
 public:
  explicit Cursor(std::string_view bytes) : rest_(bytes) {}

  [[nodiscard]] bool at_end() const { return rest_.empty(); }

  std::string_view take(std::uint64_t count, std::size_t size = 1) {
    require(count <= rest_.size() / size, kDamaged, "it ends too early.");
    const std::string_view taken = rest_.substr(0, count * size);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::uint64_t word() {
    std::uint64_t value = 0;
    take(kWord).copy(reinterpret_cast<char*>(&value), kWord);
    return value;
  }

  std::string_view text() { return take(word()); }

  std::string_view values(FieldType type, std::uint64_t count) {
    if (type != FieldType::text) return take(count, type == FieldType::uint32 ? 4 : kWord);
    const std::string_view before = rest_;
    for (std::uint64_t k = 0; k < count; ++k) text();
    return before.substr(0, before.size() - rest_.size());
  }

 private:
  std::string_view rest_;
};

std::uint64_t checksum_of(std::span<const std::string_view> pieces) {
  Checksum checksum;
  for (const std::string_view piece : pieces) checksum.add(piece);
  return checksum.value();
}

}  // namespace

ArchiveWriter::ArchiveWriter(std::string_view kind) {
  add_copy(kMagic);
  add_word(kVersion);
  add_text(kind);
}

void ArchiveWriter::write(const std::string& name, const std::vector<std::string>& texts) {
  begin_field(name, FieldType::text, texts.size());
  for (const std::string& text : texts) {
    add_word(text.size());
    add_view(text);
  }
}

std::span<const std::string_view> ArchiveWriter::finish() {
  end_piece();
  add_word(checksum_of(pieces_));
  end_piece();
  return pieces_;
}

std::string ArchiveWriter::finish_as_bytes() {
  std::size_t size = 0;
  for (const std::string_view piece : finish()) size += piece.size();
  std::string bytes;
  bytes.reserve(size);
  prefer_huge_pages(bytes.data(), size);
  for (const std::string_view piece : pieces_) bytes.append(piece);
  return bytes;
}

void ArchiveWriter::begin_field(const std::string& name, FieldType type, std::size_t count) {
  add_text(prefix_ + name);
  add_word(static_cast<std::uint64_t>(type));
  add_word(count);
}

void ArchiveWriter::add_word(std::uint64_t word) {
  add_copy({reinterpret_cast<const char*>(&word), kWord});
}

void ArchiveWriter::add_text(std::string_view text) {
  add_word(text.size());
  add_copy(text);
}

void ArchiveWriter::add_view(std::string_view bytes) {
  if (bytes.size() < kLeastLent) return add_copy(bytes);
  end_piece();
  pieces_.push_back(bytes);
}

void ArchiveWriter::end_piece() {
  pieces_.emplace_back(owned_.emplace_back(std::exchange(pending_, {})));
}

ArchiveReader::ArchiveReader(std::string_view bytes, std::string_view kind) {
  require(bytes.starts_with(kMagic), "This is not a stored swarmsvm model.");
  require(bytes.size() >= 3 * kWord, kDamaged, "it ends too early.");
  const std::string_view body = bytes.substr(0, bytes.size() - kWord);
  Cursor cursor(body.substr(kMagic.size()));
  const std::uint64_t version = cursor.word();
  require(version <= kVersion, "The model has format version ", version,
          ", and this swarmsvm reads up to ", kVersion, ". Upgrade swarmsvm.");
  const std::uint64_t checksum = version == 1 ? fnv1a(body) : checksum_of({&body, 1});
  require(Cursor(bytes.substr(body.size())).word() == checksum, kDamaged,
          "its checksum does not match, so it was cut short or changed.");
  require(cursor.text() == kind, "The stored object is not of the kind '", kind, "'.");
  while (!cursor.at_end()) {
    const std::string_view name = cursor.text();
    const std::uint64_t code = cursor.word();
    require(code <= static_cast<std::uint64_t>(FieldType::uint32), kDamaged,
            "a field has an unknown type.");
    const auto type = static_cast<FieldType>(code);
    const std::uint64_t count = cursor.word();
    fields_[name] = {type, count, cursor.values(type, count)};
  }
}

void ArchiveReader::read(const std::string& name, std::vector<std::string>& texts) const {
  const Field& field = find(name);
  require(field.type == FieldType::text, kDamaged, "its field '", name, "' has the wrong type.");
  texts.clear();
  for (Cursor cursor(field.bytes); !cursor.at_end();) texts.emplace_back(cursor.text());
}

const ArchiveReader::Field& ArchiveReader::find(const std::string& name) const {
  const auto field = fields_.find(prefix_ + name);
  require(field != fields_.end(), kDamaged, "it has no field '", prefix_, name, "'.");
  return field->second;
}

}  // namespace swarmsvm
