#include "runtime/buffer.hpp"
#include "swarmsvm/matrix.hpp"

namespace swarmsvm {

void StoredRows::assign(const DataView& x, std::span<const Index> rows) {
  std::size_t size = 0;
  for (const Index i : rows) size += x.row(i).values.size();
  values.clear();
  values.reserve(size);
  prefer_huge_pages(values.data(), size * sizeof(double));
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

}  // namespace swarmsvm
