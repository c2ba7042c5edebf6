// Aligned, uninitialised memory that is allocated once and reused.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <memory>
#include <new>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace swarmsvm {

inline constexpr std::size_t kHugePage = std::size_t{2} << 20;

/// For memory that is about to be filled. Faulting in small pages would cost more than computing
/// the values, and reading them at random would miss the TLB each time.
inline void prefer_huge_pages([[maybe_unused]] void* start, [[maybe_unused]] std::size_t bytes) {
#ifdef __linux__
  if (bytes >= 2 * kHugePage && std::align(kHugePage, kHugePage, start, bytes) != nullptr) {
    madvise(start, bytes / kHugePage * kHugePage, MADV_HUGEPAGE);
  }
#endif
}

/// Makes room in a vector or string that is about to be filled.
template <class List>
void reserve_huge(List& list, std::size_t size) {
  list.reserve(size);
  prefer_huge_pages(list.data(), size * sizeof *list.data());
}

/// Pages cost nothing until they are written, so a buffer may be sized for the worst case.
template <class T>
class Buffer {
 public:
  /// Makes room for `size` elements, and never returns null. The old contents are lost.
  T* reserve(std::size_t size) {
    if (size <= capacity_ && data_) return data();
    // Every new buffer has its pages faulted in anew.
    size = std::max({size, 2 * capacity_, std::size_t{1}});
    const std::size_t alignment = size * sizeof(T) >= 2 * kHugePage ? kHugePage : 64;
    const std::size_t bytes = (size * sizeof(T) + alignment - 1) / alignment * alignment;
    data_.reset();
    capacity_ = 0;
    data_.reset(static_cast<T*>(std::aligned_alloc(alignment, bytes)));
    if (!data_) throw std::bad_alloc();
    capacity_ = size;
    prefer_huge_pages(data(), bytes);
    return data();
  }

  [[nodiscard]] T* data() { return data_.get(); }
  [[nodiscard]] const T* data() const { return data_.get(); }
  T& operator[](std::size_t i) { return data()[i]; }
  const T& operator[](std::size_t i) const { return data()[i]; }

 private:
  struct Free {
    void operator()(T* pointer) const { std::free(pointer); }
  };

  std::unique_ptr<T, Free> data_;
  std::size_t capacity_ = 0;
};

}  // namespace swarmsvm
