// Eigen's dense algebra at this build's vector width. The build renames Eigen's namespace per level.
#pragma once

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <cstddef>

namespace swarmsvm::compute::SWARMSVM_LEVEL {

inline auto matrix_at(const double* data, std::size_t rows, std::size_t columns) {
  return Eigen::Map<const Eigen::MatrixXd>(data, Eigen::Index(rows), Eigen::Index(columns));
}

inline auto vector_at(double* data, std::size_t size) {
  return Eigen::Map<Eigen::VectorXd>(data, Eigen::Index(size));
}

inline bool cholesky(double* matrix, std::size_t size) {
  Eigen::Map<Eigen::MatrixXd> view(matrix, Eigen::Index(size), Eigen::Index(size));
  return Eigen::LLT<Eigen::Ref<Eigen::MatrixXd>>(view).info() == Eigen::Success;
}

inline void solve_lower(const double* factor, std::size_t size, std::size_t first, double* x) {
  const auto rest = Eigen::Index(size - first);
  auto tail = vector_at(x + first, size - first);
  const auto corner = matrix_at(factor, size, size).bottomRightCorner(rest, rest);
  corner.triangularView<Eigen::Lower>().solveInPlace(tail);
}

inline void solve_upper(const double* factor, std::size_t size, double* x) {
  auto vector = vector_at(x, size);
  matrix_at(factor, size, size).transpose().triangularView<Eigen::Upper>().solveInPlace(vector);
}

inline double project_out(const double* basis, std::size_t size, std::size_t count, double* x) {
  auto vector = vector_at(x, size);
  const auto columns = matrix_at(basis, size, count);
  for (const auto& column : columns.colwise()) vector -= column.dot(vector) * column;
  return vector.norm();
}

}  // namespace swarmsvm::compute::SWARMSVM_LEVEL
