// The whole API. docs/cpp.md is its guide.
#pragma once

#include "swarmsvm/errors.hpp"
#include "swarmsvm/files.hpp"
#include "swarmsvm/pipeline.hpp"
#include "swarmsvm/search.hpp"
#include "swarmsvm/text.hpp"
#include "swarmsvm/weight_share.hpp"
