// Compiled once per instruction set, with SWARMSVM_LEVEL naming that build's namespace.
#include "compute/algebra.hpp"
#include "compute/losses.hpp"
#include "compute/moments.hpp"
#include "compute/routines.hpp"
#include "compute/smo_passes.hpp"
#include "compute/sparse_tiles.hpp"
#include "compute/tiles.hpp"
#include "compute/votes.hpp"

namespace swarmsvm::compute::SWARMSVM_LEVEL {

template <class Real>
constexpr Routines<Real> kRoutines = {
    .tile = tile<Real>,
    .sparse_dots = sparse_dots<Real>,
    .binary_dots = binary_dots<Real>,
    .sum_of_squares = sum_of_squares<Real>,
    .dots_to_distances = dots_to_distances<Real>,
    .add_rows = add_rows<Real>,
    .smo_update = smo_update<Real>,
    .smo_partner = smo_partner<Real>,
};

// Constant data: no instruction of this build runs until the CPU is known to have it.
extern constinit const Table kTable = {
    .float32 = kRoutines<float>,
    .float64 = kRoutines<double>,
    .algebra = {.invert_factor = invert_factor,
                .multiply = multiply,
                .multiply_transposed = multiply_transposed,
                .add_outer_product = add_outer_product,
                .dot = dot,
                .add_scaled = add_scaled},
    .error_loss = margin_loss<false>,
    .brier_loss = margin_loss<true>,
    .add_moments = add_moments,
    .add_votes = add_votes,
};

}  // namespace swarmsvm::compute::SWARMSVM_LEVEL
