#include <algorithm>

#include "data/row_lists.hpp"
#include "runtime/checks.hpp"
#include "runtime/random.hpp"
#include "swarmsvm/search.hpp"

namespace swarmsvm {

std::vector<Fold> stratified_folds(std::span<const Index> labels, std::size_t count,
                                   std::uint64_t seed) {
  require(count >= 2 && count <= labels.size(), "The number of folds must be from 2 to the ",
          labels.size(), " rows; got ", count, ".");
  std::vector<Index> order = all_indices(labels.size());
  Random(seed).shuffle(order);
  std::ranges::stable_sort(order, {}, [&](Index row) { return labels[row]; });
  std::vector<std::size_t> fold_of(order.size());
  for (std::size_t k = 0; k < order.size(); ++k) fold_of[order[k]] = k % count;
  std::vector<Fold> folds(count);
  for (Index row = 0; row < order.size(); ++row) {
    for (std::size_t f = 0; f < count; ++f)
      (fold_of[row] == f ? folds[f].test : folds[f].train).push_back(row);
  }
  return folds;
}

}  // namespace swarmsvm
