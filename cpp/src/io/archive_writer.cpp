#include <algorithm>
#include <utility>

#include "data/eigen_views.hpp"
#include "io/archive.hpp"
#include "io/checksum.hpp"

namespace swarmsvm {
namespace {

/// A shorter list is cheaper to copy than to write by itself.
constexpr std::size_t kLeastLent = 1 << 14;
constexpr std::size_t kLeastNarrowed = 256;

/// Returns whether every value survives. It goes by parts, as most lists fail in their first.
bool narrow(std::span<const double> values, float* out) {
  for (std::size_t first = 0; first < values.size(); first += kLeastNarrowed) {
    const auto part =
        as_array(values.subspan(first, std::min(kLeastNarrowed, values.size() - first)));
    auto narrowed = as_array(std::span(out + first, static_cast<std::size_t>(part.size())));
    narrowed = part.cast<float>();
    if ((narrowed.cast<double>() - part).abs().sum() != 0) return false;
  }
  return true;
}

}  // namespace

ArchiveWriter::ArchiveWriter(std::string_view kind) {
  add_copy(kMagic);
  add_word(kFormatVersion);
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
  Checksum checksum;
  for (const std::string_view piece : pieces_) checksum.add(piece);
  add_word(checksum.value());
  end_piece();
  return pieces_;
}

std::string ArchiveWriter::finish_as_bytes() {
  std::size_t size = 0;
  for (const std::string_view piece : finish()) size += piece.size();
  std::string bytes;
  reserve_huge(bytes, size);
  for (const std::string_view piece : pieces_) bytes.append(piece);
  return bytes;
}

bool ArchiveWriter::write_as_float32(const std::string& name,
                                     const std::vector<const std::vector<double>*>& lists,
                                     std::size_t count) {
  if (count < kLeastNarrowed) return false;
  Buffer<float> values;
  float* next = values.reserve(count);
  for (const auto* list : lists) {
    if (!narrow(*list, next)) return false;
    next += list->size();
  }
  begin_field(name, FieldType::float32, count);
  add_view({reinterpret_cast<const char*>(values.data()), count * sizeof(float)});
  narrowed_.push_back(std::move(values));
  return true;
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

}  // namespace swarmsvm
