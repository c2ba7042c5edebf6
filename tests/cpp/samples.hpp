// Seeded data, and the kernels as the textbook writes them.
#pragma once

#include <cmath>
#include <cstddef>
#include <random>
#include <span>
#include <vector>

#include "swarmsvm/kernel.hpp"
#include "swarmsvm/matrix.hpp"

namespace swarmsvm::samples {

inline std::vector<double> uniform(std::size_t count, unsigned seed) {
  std::mt19937 generator(seed);
  std::uniform_real_distribution<double> draw(-1, 1);
  std::vector<double> values(count);
  for (double& value : values) value = draw(generator);
  return values;
}

/// Only the first two columns matter: the label says whether they lie inside a blurred circle.
struct Circle {
  Circle(std::size_t rows, std::size_t width) : columns(width), values(uniform(rows * width, 1)) {
    for (const double noise : uniform(rows, 2)) {
      const auto row = x().row(labels.size());
      targets.push_back(row[0] * row[0] + row[1] * row[1] + 0.1 * noise);
      labels.push_back(targets.back() < 0.6 ? 0 : 1);
    }
  }

  [[nodiscard]] MatrixView x() const { return {values.data(), values.size() / columns, columns}; }

  std::size_t columns;
  std::vector<double> values;
  std::vector<double> targets;
  std::vector<Index> labels;
};

inline double kernel_value(const Kernel& kernel, std::span<const double> x,
                           std::span<const double> z) {
  double dot = 0;
  double distance = 0;
  for (std::size_t f = 0; f < x.size(); ++f) {
    dot += x[f] * z[f];
    distance += (x[f] - z[f]) * (x[f] - z[f]);
  }
  if (kernel.type == KernelType::linear) return dot;
  if (kernel.type == KernelType::rbf) return std::exp(-kernel.gamma * distance);
  const double inner = kernel.gamma * dot + kernel.coef0;
  return kernel.type == KernelType::sigmoid ? std::tanh(inner) : std::pow(inner, kernel.degree);
}

}  // namespace swarmsvm::samples
