// The points where a swarm has stalled, and how often each has been met since.
#pragma once

#include <Eigen/Core>
#include <cstddef>
#include <deque>

namespace swarmsvm {

class TabooList {
 public:
  TabooList(std::size_t capacity, double radius) : capacity_(capacity), radius_(radius) {}

  /// A full list drops its oldest entry.
  void add(const Eigen::ArrayXd& position) {
    if (entries_.size() == capacity_) entries_.pop_front();
    entries_.push_back({position, 1});
  }

  /// Raises and returns the count of the first entry that matches, or returns 0.
  double visit(const Eigen::Ref<const Eigen::ArrayXd>& position) {
    for (Entry& entry : entries_) {
      if (((entry.position - position).abs() <= radius_).all()) return ++entry.count;
    }
    return 0;
  }

 private:
  struct Entry {
    Eigen::ArrayXd position;
    double count = 0;
  };

  std::size_t capacity_;
  double radius_;
  std::deque<Entry> entries_;
};

}  // namespace swarmsvm
