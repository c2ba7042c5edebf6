#include "linalg/products.hpp"

#include <algorithm>
#include <array>

#include "compute/panels.hpp"

namespace swarmsvm::linalg {
namespace {

using compute::kPanel;

/// A packed slice of the right operand, this deep and one strip wide, stays in the L2 cache.
constexpr std::size_t kDepth = 256;
constexpr std::size_t kRowsPerCall = 32;
/// Multiplications below which waking other threads costs more than it saves.
constexpr double kMinParallelWork = 1e6;

/// The entries of a product that one thread computes at a time.
struct Piece {
  std::size_t first_row;
  std::size_t end_row;
  std::size_t first_column;
  std::size_t columns;
};

void pack(const Block& right, const Product& product, const Piece& piece, std::size_t first,
          std::size_t depth, double* panels) {
  const double factor = product.factor;
  if (product.transposes_right) {
    const Block slice = right.part(piece.first_column, first, piece.columns, depth);
    compute::fill_panels(piece.columns, depth, panels,
                         [=](std::size_t c, std::size_t f) { return factor * slice(c, f); });
    return;
  }
  for (std::size_t c = 0; c < piece.columns; c += kPanel) {
    const std::size_t count = std::min(kPanel, piece.columns - c);
    for (std::size_t f = 0; f < depth; ++f, panels += kPanel) {
      const double* const values = &right(first + f, piece.first_column + c);
      std::transform(values, values + count, panels, [=](double v) { return factor * v; });
      std::fill(panels + count, panels + kPanel, 0.0);
    }
  }
}

void multiply_piece(const Block& out, const Block& left, const Block& right, const Product& product,
                    const Piece& piece, double* panels, Run& run) {
  std::size_t begin = 0;
  std::size_t end = product.is_left_lower ? piece.end_row : left.columns;
  if (product.is_right_lower && product.transposes_right) end = piece.first_column + piece.columns;
  if (product.is_right_lower && !product.transposes_right) begin = piece.first_column;
  const auto tile = compute::routines<double>().tile;
  std::array<const double*, kRowsPerCall> sources{};
  std::array<double*, kRowsPerCall> targets{};
  const std::size_t slices = (end - begin + kDepth - 1) / kDepth;
  for (std::size_t slice = 0; slice < slices; ++slice) {
    run.poll();
    const std::size_t first = begin + (end - begin) * slice / slices;
    const std::size_t depth = begin + (end - begin) * (slice + 1) / slices - first;
    pack(right, product, piece, first, depth, panels);
    for (std::size_t row = piece.first_row; row < piece.end_row; row += kRowsPerCall) {
      const std::size_t count = std::min(kRowsPerCall, piece.end_row - row);
      for (std::size_t r = 0; r < count; ++r) {
        sources[r] = &left(row + r, first);
        targets[r] = &out(row + r, piece.first_column);
      }
      tile({compute::Formula::dot, 1, 0}, sources.data(), count, {panels, depth, piece.columns},
           product.adds || slice > 0, targets.data());
    }
  }
}

/// The same memory as the column-major matrix of the compute layer, which is its transpose.
compute::Columns as_columns(const Block& matrix) {
  return {matrix.data, matrix.stride, matrix.columns, matrix.rows};
}

}  // namespace

void multiply(const Block& out, const Block& left, const Block& right, const Product& product,
              Run& run) {
  const double work =
      static_cast<double>(out.rows * out.columns) * static_cast<double>(left.columns);
  const std::size_t threads = work < kMinParallelWork ? 1 : run.threads();
  // Narrow strips waste less at a diagonal, and tall ones spend less on packing.
  const std::size_t width = out.columns < 1000 ? 48 : 96;
  const std::size_t strips = (out.columns + width - 1) / width;
  const std::size_t cuts = threads == 1 ? 1 : (4 * threads + strips - 1) / strips;
  const std::size_t height =
      std::clamp<std::size_t>(compute::padded(out.rows / cuts + 1), 96,
                              product.is_left_lower ? out.rows / 32 * 4 + 96 : 2048);
  std::vector<Piece> pieces;
  for (std::size_t c = 0; c < out.columns; c += width) {
    for (std::size_t r = product.is_symmetric ? c : 0; r < out.rows; r += height) {
      pieces.push_back({r, std::min(r + height, out.rows), c, std::min(width, out.columns - c)});
    }
  }
  // The deepest pieces go first.
  if (product.is_right_lower && product.transposes_right) std::ranges::reverse(pieces);
  const std::size_t room = width * std::min(kDepth, left.columns);
  Buffer<double> panels;
  panels.reserve(threads * room);
  run.brief_for(pieces.size(), threads, [&](std::size_t p, std::size_t worker) {
    multiply_piece(out, left, right, product, pieces[p], panels.data() + worker * room, run);
  });
}

std::vector<double> times(const Block& matrix, std::span<const double> x) {
  std::vector<double> padded(compute::padded(matrix.columns));
  std::ranges::copy(x, padded.begin());
  std::vector<double> out(matrix.rows);
  compute::table().algebra.multiply_transposed(as_columns(matrix), padded.data(), out.data());
  return out;
}

std::vector<double> transposed_times(const Block& matrix, std::span<const double> x) {
  std::vector<const double*> rows;
  std::vector<double> weights;
  for (std::size_t r = 0; r < matrix.rows; ++r) {
    if (x[r] == 0) continue;
    rows.push_back(matrix.row(r).data());
    weights.push_back(x[r]);
  }
  std::vector<double> out(compute::padded(matrix.columns));
  compute::routines<double>().add_rows(rows.data(), weights.data(), rows.size(), matrix.columns,
                                       out.data());
  out.resize(matrix.columns);
  return out;
}

void transpose(const Block& out, const Block& matrix) {
  constexpr std::size_t band = 16;
  for (std::size_t first = 0; first < matrix.rows; first += band) {
    const std::size_t end = std::min(first + band, matrix.rows);
    for (std::size_t c = 0; c < matrix.columns; ++c) {
      for (std::size_t r = first; r < end; ++r) out(c, r) = matrix(r, c);
    }
  }
}

void mirror_lower(const Block& matrix, Run& run) {
  constexpr std::size_t band = 32;
  const std::size_t size = matrix.rows;
  run.brief_for((size + band - 1) / band, size < 256 ? 1 : run.threads(),
                [&](std::size_t item, std::size_t /*worker*/) {
                  const std::size_t first = item * band;
                  const std::size_t end = std::min(first + band, size);
                  for (std::size_t r = first; r < end; ++r) {
                    for (std::size_t c = r + 1; c < end; ++c) matrix(r, c) = matrix(c, r);
                  }
                  if (end == size) return;
                  transpose(matrix.part(first, end, band, size - end),
                            matrix.part(end, first, size - end, band));
                });
}

}  // namespace swarmsvm::linalg
