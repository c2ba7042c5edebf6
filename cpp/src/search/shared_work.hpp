// Work that several candidates of a search have in common, kept while there is memory for it.
#pragma once

#include <algorithm>
#include <cstddef>
#include <deque>
#include <memory>
#include <mutex>

namespace swarmsvm {

/// A value follows from its key alone, so what is kept changes no result. Any thread may use it.
template <class Key, class Value>
class SharedWork {
 public:
  void set_budget(double bytes) { budget_ = bytes; }

  /// make(is_kept) returns a shared_ptr to the value. Unless its key `will_recur`, it is kept
  /// only once that has come up twice.
  template <class Make>
  std::shared_ptr<const Value> get(const Key& key, bool will_recur, Make make) {
    std::unique_lock lock(mutex_);
    const auto entry = std::ranges::find(entries_, key, &Entry::key);
    const bool is_known = entry != entries_.end();
    Entry latest = is_known ? std::move(*entry) : Entry{key, nullptr};
    if (is_known) entries_.erase(entry);
    std::shared_ptr<const Value> value = latest.value;
    entries_.push_front(std::move(latest));
    trim();
    if (value) return value;
    lock.unlock();
    const bool is_kept = is_known || will_recur;
    value = make(is_kept);
    lock.lock();
    const auto again = std::ranges::find(entries_, key, &Entry::key);
    if (is_kept && again != entries_.end() && !again->value) {
      again->value = value;
      bytes_ += value->bytes();
      trim();
    }
    return value;
  }

 private:
  static constexpr std::size_t kMaxKeys = 1000;

  struct Entry {
    Key key;
    std::shared_ptr<const Value> value;
  };

  void trim() {
    while (!entries_.empty() && (entries_.size() > kMaxKeys || bytes_ > budget_)) {
      if (entries_.back().value) bytes_ -= entries_.back().value->bytes();
      entries_.pop_back();
    }
  }

  std::mutex mutex_;
  std::deque<Entry> entries_;  ///< The most recently used first.
  double bytes_ = 0;
  double budget_ = 0;
};

}  // namespace swarmsvm
