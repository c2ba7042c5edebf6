// A value that is made on first use.
#pragma once

#include <memory>
#include <mutex>

namespace swarmsvm {

template <class T>
class Lazy {
 public:
  /// The first call gets a new T to fill(). Any threads may call. If fill throws, the next call
  /// starts again.
  template <class Fill>
  const T& get(Fill fill) const {
    const std::scoped_lock lock(mutex_);
    if (!value_) {
      auto made = std::make_unique<T>();
      fill(*made);
      value_ = std::move(made);
    }
    return *value_;
  }

 private:
  mutable std::mutex mutex_;
  mutable std::unique_ptr<T> value_;
};

}  // namespace swarmsvm
