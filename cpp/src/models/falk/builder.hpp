// The steps of a FaLK fit, which local model selection shares.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "models/falk/local_fit.hpp"

namespace swarmsvm {

struct FalkBuilder {
  /// Checks the data and the candidates, which share their class weights.
  FalkBuilder(const DataView& x, std::span<const Index> labels, std::span<const double> weights,
              std::span<const FalkOptions> candidates, Run& run);

  /// Of the sites; built on first use.
  [[nodiscard]] const Neighbors& index(const Kernel& kernel, Run& run);

  /// The options have their gamma. It takes the points and their index.
  [[nodiscard]] FalkModel build(const FalkOptions& options, Run& run) &&;

  Classes classes;
  falk::Sites sites;

 private:
  std::unique_ptr<Neighbors> index_;
};

}  // namespace swarmsvm
