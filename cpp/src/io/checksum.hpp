// The checksums of the stored format. docs/formats.md defines them.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace swarmsvm {

inline constexpr std::uint64_t kFnvStart = 0xcbf29ce484222325;

/// That of version 1: 64-bit FNV-1a, continued from `hash`.
[[nodiscard]] inline std::uint64_t fnv1a(std::string_view bytes, std::uint64_t hash) {
  for (const char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  return hash;
}

/// That of later versions. Four independent lanes of whole words keep up with the memory. Each step
/// is one to one, so a change within one word always shows.
class Checksum {
 public:
  void add(std::string_view bytes) {
    while (!bytes.empty()) {
      const std::size_t held = size_ % kBlock;
      const std::size_t taken = held == 0 && bytes.size() >= kBlock
                                    ? bytes.size() / kBlock * kBlock
                                    : std::min(bytes.size(), kBlock - held);
      if (taken >= kBlock) {
        mix_blocks(bytes.substr(0, taken));
      } else {
        bytes.copy(&pending_[held], taken);
        if (held + taken == kBlock) mix_blocks({pending_.data(), kBlock});
      }
      size_ += taken;
      bytes.remove_prefix(taken);
    }
  }

  [[nodiscard]] std::uint64_t value() const {
    constexpr std::array<char, kBlock> zeros{};
    Checksum padded = *this;
    padded.add({zeros.data(), (kBlock - size_ % kBlock) % kBlock});
    std::uint64_t hash = size_;
    for (const std::uint64_t lane : padded.lanes_) hash = mix(hash, lane);
    return hash;
  }

 private:
  static constexpr std::size_t kBlock = 32;

  static std::uint64_t mix(std::uint64_t hash, std::uint64_t word) {
    return std::rotl((hash ^ word) * 0x9e3779b97f4a7c15, 29);
  }

  void mix_blocks(std::string_view blocks) {
    auto lanes = lanes_;
    for (std::size_t at = 0; at < blocks.size(); at += kBlock) {
      for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
        std::uint64_t word = 0;
        std::memcpy(&word, &blocks[at + lane * sizeof word], sizeof word);
        lanes[lane] = mix(lanes[lane], word);
      }
    }
    lanes_ = lanes;
  }

  std::array<std::uint64_t, 4> lanes_ = {kFnvStart, kFnvStart, kFnvStart, kFnvStart};
  std::array<char, kBlock> pending_{};
  std::size_t size_ = 0;
};

}  // namespace swarmsvm
