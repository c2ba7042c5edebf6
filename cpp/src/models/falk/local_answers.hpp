// What one local model says of some queries.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "kernels/packed_columns.hpp"
#include "models/voting.hpp"
#include "runtime/run.hpp"
#include "swarmsvm/falk.hpp"

namespace swarmsvm::falk {

/// The rows that each model answers, in runs that LocalAnswers takes at once.
class Errands {
 public:
  struct Errand {
    Index model;
    std::span<const Index> rows;
  };

  explicit Errands(std::span<const Index> model_of_row);
  Errands(const Errands&) = delete;
  Errands& operator=(const Errands&) = delete;
  ~Errands() = default;

  /// Those of one model are together.
  [[nodiscard]] std::span<const Errand> list() const { return list_; }

 private:
  std::vector<Index> rows_;
  std::vector<Errand> list_;
};

/// One thread's workspace. Classes are positions among all those of the solution, and queries are
/// positions among the rows given.
class LocalAnswers {
 public:
  /// `space` is as in Neighbors, over the points of the solution.
  void ask(const LocalSvm& model, KernelType kernel, const KernelSpace& space, const DataView& x,
           std::span<const Index> rows, Run& run);

  /// By votes.
  [[nodiscard]] Index winner(std::size_t query) const {
    return model_->classes[ballot_.winner(query, false)];
  }

  /// Of two classes in all: positive for the second.
  [[nodiscard]] double decision_value(std::size_t query) const;

  void write_scores(std::size_t query, std::span<double> out) const;
  void write_probabilities(std::size_t query, std::span<double> out) const;

 private:
  void sum_machines(KernelType kernel, const KernelSpace& space, std::size_t count, Run& run);

  const LocalSvm* model_ = nullptr;
  Points<double> queries_;
  PackedColumns<double> packed_;
  Buffer<double> kernel_values_;
  std::size_t stride_ = 0;
  std::vector<double> values_;  ///< By machine, then query.
  Ballot ballot_;
};

}  // namespace swarmsvm::falk
