// Models as archives.
#pragma once

#include "io/archive.hpp"
#include "swarmsvm/pipeline.hpp"

namespace swarmsvm {

/// The result has views of the pipeline's lists.
[[nodiscard]] ArchiveWriter archive_of(const Pipeline& pipeline);

[[nodiscard]] Pipeline read_pipeline(std::size_t size, const ArchiveReader::Source& source);

}  // namespace swarmsvm
