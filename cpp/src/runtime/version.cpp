#include "swarmsvm/execution.hpp"

namespace swarmsvm {

std::string_view version() { return SWARMSVM_VERSION; }

}  // namespace swarmsvm
