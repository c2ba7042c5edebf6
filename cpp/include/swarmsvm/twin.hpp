// Twin and projection twin support vector machines. docs/twin.md has their mathematics.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "swarmsvm/api.hpp"
#include "swarmsvm/execution.hpp"
#include "swarmsvm/kernel.hpp"
#include "swarmsvm/matrix.hpp"
#include "swarmsvm/termination.hpp"

namespace swarmsvm {

enum class TwinFamily : std::uint8_t {
  /// A plane lies near each class (TWSVM, TBSVM).
  planes,
  /// A direction gathers each class near its mean (PTSVM, RPTSVM).
  projections,
};

enum class TwinLoss : std::uint8_t { hinge, squared };

/// A pair of classes has two halves. Half 0 stays near the later class, the positive one, and half
/// 1 near the earlier.
struct TwinOptions {
  TwinFamily family = TwinFamily::planes;
  /// Any but a precomputed one.
  Kernel kernel{};
  TwinLoss loss = TwinLoss::hinge;
  /// By half: the penalty on rows of the other class that come too near.
  std::array<double, 2> c = {1, 1};
  std::array<double, 2> ridge = {0.125, 0.125};
  /// The most rows of a pair that form a kernel's basis. 0 takes them all up to kMaxFullBasis, and
  /// a sample beyond.
  std::size_t basis_size = 0;
  /// Draws that sample.
  std::uint64_t seed = 0;
  /// Orthogonal directions per half; more than one only for projections.
  std::size_t directions = 1;
  /// Divides each residual by the length of its weight vector.
  bool is_geometric = false;
  /// The largest violation of the optimality conditions that is accepted.
  double tolerance = 1e-3;
  /// Sweeps per half. With -1 the solver stops by itself if it stalls.
  std::int64_t max_iterations = -1;
  /// A factor on the weights of each class's rows; empty for 1.
  std::vector<double> class_weights{};
  /// Weights each class by rows / (classes * its rows) instead.
  bool balance_classes = false;

  static constexpr std::size_t kMaxFullBasis = 4000;

  bool operator==(const TwinOptions&) const = default;
};

/// What a fit found. Planes are listed by pair of classes, in the order (0, 1), (0, 2), ..., (1,
/// 2), ...; then by half; then by direction.
struct TwinSolution {
  Kernel kernel;
  std::size_t features = 0;
  /// The labels that had any weight, ascending.
  std::vector<Index> classes;
  std::size_t directions = 1;
  /// The training rows that the planes are weighted sums of, in the kernel's feature space. Empty
  /// if the weights are on the features themselves.
  std::vector<Index> basis;
  StoredRows basis_vectors;
  /// A row per plane: sparse and over the basis, or dense and over the features.
  StoredRows weights;
  std::vector<double> biases;
  /// What each plane's residual is multiplied by.
  std::vector<double> scales;
  /// By plane.
  std::vector<std::int64_t> iterations;
  /// The worst over the planes.
  Termination termination = Termination::converged;
  /// Whether rounding made the fit use a larger ridge than it was given.
  bool raised_ridge = false;
  /// Whether some pair's means were equal, so that it always votes for its heavier class.
  bool has_equal_means = false;
  /// As in SvmSolution.
  double tolerance = 0;
  double float32_error = 0;
};

/// A fitted twin classifier. It is immutable: copies are cheap, and any threads may use it at once.
class SWARMSVM_API TwinModel {
 public:
  /// Throws std::invalid_argument if the parts do not fit together.
  explicit TwinModel(TwinSolution solution);

  [[nodiscard]] const TwinSolution& solution() const;

  /// A label for each row. Each pair votes for its nearer class, and the scores break ties.
  [[nodiscard]] std::vector<Index> predict(const DataView& x,
                                           const Execution& execution = {}) const;

  /// Rows by pairs: the distance to the earlier class minus that to the later.
  [[nodiscard]] std::vector<double> decision_values(const DataView& x,
                                                    const Execution& execution = {}) const;

  /// Rows by classes: votes plus a confidence within 1/3.
  [[nodiscard]] std::vector<double> class_scores(const DataView& x,
                                                 const Execution& execution = {}) const;

  /// The weight vector of one plane. The kernel must be linear.
  [[nodiscard]] std::vector<double> linear_weights(std::size_t plane) const;

  /// The versioned format of docs/formats.md.
  [[nodiscard]] std::string to_bytes() const;
  [[nodiscard]] static TwinModel from_bytes(std::string_view bytes);

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

/// Labels count from 0. `weights` may be empty; rows of weight zero are left out, and so is a class
/// that has no others.
[[nodiscard]] SWARMSVM_API TwinModel fit_twin(const DataView& x, std::span<const Index> labels,
                                              const TwinOptions& options = {},
                                              std::span<const double> weights = {},
                                              const Execution& execution = {});

}  // namespace swarmsvm
