// Neighbours by k(x, x) + k(z, z) - 2 k(x, z), which need not be a metric: every point is compared.
#include <array>

#include "data/row_lists.hpp"
#include "kernels/packed_columns.hpp"
#include "neighbors/cover_tree.hpp"
#include "neighbors/neighbors.hpp"
#include "neighbors/shortlist.hpp"

namespace swarmsvm {
namespace {

class KernelScan final : public Neighbors {
 public:
  KernelScan(const DataView& points, const Kernel& kernel) { space_.assign(points, kernel); }

  /// The queries are the columns, which unlike the sources may be any rows.
  [[nodiscard]] std::vector<Index> find(const DataView& x, std::span<const Index> rows,
                                        std::size_t count, Run& run) const override {
    std::vector<Index> found(rows.size() * count);
    const Points<double>& points = space_.points<double>();
    const std::vector<Index> all = all_indices(space_.size());
    run.parallel_for(
        (rows.size() + kSide - 1) / kSide, [&](std::size_t item, std::size_t /*worker*/) {
          const auto own = rows.subspan(item * kSide, std::min(kSide, rows.size() - item * kSide));
          Points<double> queries;
          queries.assign(space_.layout(), x, own);
          PackedColumns<double> packed;
          packed.assign(space_, queries, all_indices(own.size()));
          std::vector<Shortlist<double>> lists(own.size());
          for (auto& list : lists) list.reset(count, {});
          std::array<double, kSide * kSide> values{};
          std::array<double*, kSide> out{};
          for (std::size_t r = 0; r < kSide; ++r) out[r] = &values[r * kSide];
          for (std::size_t first = 0; first < all.size(); first += kSide) {
            if (first % 1024 == 0) run.poll();
            const auto some = std::span(all).subspan(first, std::min(kSide, all.size() - first));
            packed.fill(points, some, 0, own.size(), out.data());
            for (std::size_t q = 0; q < own.size(); ++q) {
              std::array<double, kSide> squares{};  // Without k(x, x), which changes no order.
              for (std::size_t r = 0; r < some.size(); ++r)
                squares[r] = space_.diagonal(some[r]) - 2 * out[r][q];
              lists[q].offer(squares.data(), some);
            }
          }
          for (std::size_t q = 0; q < own.size(); ++q) {
            lists[q].finish(std::span(found).subspan((item * kSide + q) * count, count),
                            [](double square, Index /*point*/) { return square; });
          }
        });
    return found;
  }

  [[nodiscard]] std::vector<Index> coarse_to_fine(Run& run) const override {
    KernelSpace distances;
    distances.assign_distances(space_.data());
    return CoverTree(distances, run).coarse_to_fine();
  }

 private:
  static constexpr std::size_t kSide = PackedColumns<double>::kMaxRows;
};

}  // namespace

std::unique_ptr<Neighbors> make_kernel_scan(const DataView& points, const Kernel& kernel) {
  return std::make_unique<KernelScan>(points, kernel);
}

}  // namespace swarmsvm
