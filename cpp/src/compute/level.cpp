// Compiled once per instruction set, with SWARMSVM_LEVEL naming that build's namespace.
#include "compute/algebra.hpp"
#include "compute/routines.hpp"
#include "compute/smo_passes.hpp"
#include "compute/tiles.hpp"

namespace swarmsvm::compute::SWARMSVM_LEVEL {

template <class Real>
constexpr Routines<Real> kRoutines = {
    .tile = tile<Real>,
    .add_rows = add_rows<Real>,
    .smo_update = smo_update<Real>,
    .smo_partner = smo_partner<Real>,
};

// Constant data: no instruction of this build runs until the CPU is known to have it.
extern constinit const Table kTable = {
    .float32 = kRoutines<float>,
    .float64 = kRoutines<double>,
    .algebra = {.cholesky = cholesky,
                .solve_lower = solve_lower,
                .solve_upper = solve_upper,
                .project_out = project_out},
};

}  // namespace swarmsvm::compute::SWARMSVM_LEVEL
