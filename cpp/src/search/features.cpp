#include "search/features.hpp"

#include <algorithm>

#include "data/row_lists.hpp"
#include "data/validation.hpp"
#include "runtime/checks.hpp"

namespace swarmsvm {

FeatureSelector::FeatureSelector(const SearchData& data, const SearchOptions& options, Run& run)
    : options_(&options), columns_(data.x.columns()) {
  require(options.max_features >= 1, "max_features must be 1 or more; got 0.");
  require(options.selection != Selection::none || options.max_features >= columns_,
          "max_features=", options.max_features, " needs select_features=True or 'free'.");
  require(options.inverse_to_features.value_or(0) <
              std::max<std::size_t>(options.coordinates.size(), 1),
          "inverse_to_features must name a coordinate.");
  if (options.selection != Selection::ranked) return;
  require(!data.x.is_sparse(), "Ranked selection needs dense rows.");
  const bool regresses = !data.targets.empty();
  if (regresses) check_targets(data.targets, data.x.rows());
  if (!regresses) check_labels(data.labels, data.x.rows());
  const std::vector<Index> all_rows = all_indices(data.x.rows());
  rankings_.resize(data.folds.size() + 1);
  run.parallel_for(rankings_.size(), [&](std::size_t fold, std::size_t /*worker*/) {
    const auto& rows = fold < data.folds.size() ? data.folds[fold].train : all_rows;
    const auto bands = regresses ? band_targets(data.targets, rows) : std::vector<Index>();
    rankings_[fold] = rank_features(data.x.dense(), data.preprocessing.categorical,
                                    regresses ? bands : data.labels, data.fit_weights, rows, run);
  });
}

SearchSpace FeatureSelector::space() const {
  SearchSpace space{.coordinates = options_->coordinates};
  Point start{.values = options_->start, .bits = {}};
  if (start.values.empty()) {
    start.values.assign(space.coordinates.size(), std::numeric_limits<double>::quiet_NaN());
  }
  const std::size_t most = std::min(columns_, options_->max_features);
  if (options_->selection == Selection::ranked) {
    constexpr double last_ranking = std::tuple_size_v<Rankings> - 1;
    space.coordinates.push_back({.low = 0, .high = last_ranking, .is_integer = true});
    space.coordinates.push_back(
        {.low = 1, .high = static_cast<double>(most), .is_log = true, .is_integer = true});
    start.values.insert(start.values.end(), {2.0, static_cast<double>(most)});
  } else if (options_->selection == Selection::free) {
    space.bits = columns_;
    space.min_ones = 1;
    space.max_ones = most;
    start.bits.assign(columns_, 1);
  }
  space.start = std::move(start);
  return space;
}

Mask FeatureSelector::prefix(const Rankings& rankings, const Point& point) const {
  const std::size_t first = options_->coordinates.size();
  const auto& order = rankings.at(static_cast<std::size_t>(point.values[first]));
  Mask mask(columns_);
  for (const Index column :
       std::span(order).first(static_cast<std::size_t>(point.values[first + 1]))) {
    mask[column] = 1;
  }
  return mask;
}

Mask FeatureSelector::support(const Point& point) const {
  if (options_->selection == Selection::ranked) return prefix(rankings_.back(), point);
  return options_->selection == Selection::free ? point.bits : Mask(columns_, 1);
}

std::vector<double> FeatureSelector::values(const Point& point, double share_in_use) const {
  std::vector<double> values = point.values;
  values.resize(options_->coordinates.size());
  if (options_->inverse_to_features) values.at(*options_->inverse_to_features) /= share_in_use;
  return values;
}

std::vector<Mask> FeatureSelector::fold_masks(const Point& point) const {
  if (options_->selection != Selection::ranked) return {support(point)};
  std::vector<Mask> masks;
  for (std::size_t fold = 0; fold + 1 < rankings_.size(); ++fold) {
    masks.push_back(prefix(rankings_[fold], point));
  }
  return masks;
}

}  // namespace swarmsvm
