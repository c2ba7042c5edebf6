#include "data/rows.hpp"
#include "runtime/buffer.hpp"
#include "runtime/machine.hpp"
#include "swarmsvm/matrix.hpp"

namespace swarmsvm {

void StoredRows::assign(const DataView& x, std::span<const Index> rows) {
  std::size_t size = 0;
  for (const Index i : rows) size += x.row(i).values.size();
  values.clear();
  reserve_huge(values, size);
  indices.clear();
  indices.reserve(x.is_sparse() ? size : 0);
  row_starts.assign(x.is_sparse() ? 1 : 0, 0);
  for (const Index i : rows) {
    const DataView::Row row = x.row(i);
    values.insert(values.end(), row.values.begin(), row.values.end());
    if (!x.is_sparse()) continue;
    indices.insert(indices.end(), row.indices, row.indices + row.values.size());
    row_starts.push_back(std::ssize(values));
  }
}

MatrixView dense_view(const DataView& x, std::vector<double>& copy) {
  const std::size_t width = x.columns();
  if (!x.is_sparse()) return x.dense();
  require_memory(static_cast<double>(x.rows()) * static_cast<double>(width * sizeof(double)),
                 "A dense copy of these rows", "Pass fewer rows at a time.");
  copy.resize(x.rows() * width);
  for (std::size_t i = 0; i < x.rows(); ++i)
    write_dense(x.row(i), std::span(copy).subspan(i * width, width));
  return {copy.data(), x.rows(), width};
}

}  // namespace swarmsvm
