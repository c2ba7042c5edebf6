// The distinct training rows, and the neighbourhoods that cover them.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "models/classes.hpp"
#include "neighbors/neighbors.hpp"
#include "swarmsvm/falk.hpp"

namespace swarmsvm::falk {

/// Throws std::invalid_argument for a parameter out of range.
void check_options(const FalkOptions& options, std::size_t classes);

/// Equal rows are one point, and are never parted.
struct Sites {
  /// The rows of one class at one point.
  struct Entry {
    Index label;  ///< A position among the classes.
    Index rows;
    double cost;
  };

  Sites(const DataView& x, const Classes& classes, Run& run);

  [[nodiscard]] DataView view() const { return points.view(features); }
  [[nodiscard]] std::size_t size() const { return first_rows.size(); }
  [[nodiscard]] std::span<const Entry> at(Index point) const {
    return std::span(entries).subspan(entry_starts[point],
                                      entry_starts[point + 1] - entry_starts[point]);
  }
  [[nodiscard]] std::size_t rows_at(Index point) const;

  /// The first points of a list, up to the one that brings them to this many rows.
  [[nodiscard]] std::span<const Index> leading(std::span<const Index> list,
                                               std::size_t count) const;

  std::size_t features;
  std::size_t class_count;
  std::size_t rows = 0;
  StoredRows points;
  std::vector<Index> first_rows;
  std::vector<Index> entry_starts;
  std::vector<Entry> entries;
};

/// Every point is in the inner half of some neighbourhood.
struct Cover {
  /// Each point not yet covered, from coarse to fine, becomes a centre. With as many neighbours as
  /// rows there is one neighbourhood, and `index` may be null.
  Cover(const Sites& sites, const Neighbors* index, std::size_t neighbors, Run& run);

  [[nodiscard]] std::vector<Index> centers() const;
  [[nodiscard]] double bytes() const;

  /// Each lists its points by their distance from the centre, which is the first.
  std::vector<std::vector<Index>> neighborhoods;
  /// The neighbourhood in which a point has the lowest rank.
  std::vector<Index> home_of_point;
};

}  // namespace swarmsvm::falk
