// Model files. A file that cannot be read or written throws std::filesystem::filesystem_error.
#pragma once

#include <filesystem>
#include <span>
#include <string_view>
#include <vector>

#include "swarmsvm/api.hpp"
#include "swarmsvm/pipeline.hpp"

namespace swarmsvm {

/// Writes the format of docs/formats.md, atomically.
SWARMSVM_API void save(const Pipeline& pipeline, const std::filesystem::path& path);
SWARMSVM_API void save(const AnyModel& model, const std::filesystem::path& path);

/// Runs no code from the file. Throws std::invalid_argument if it is damaged, too new or no model.
[[nodiscard]] SWARMSVM_API Pipeline load(const std::filesystem::path& path);

struct LibsvmOptions {
  /// What LIBSVM prints for each label, from 0 up. Empty keeps the labels.
  std::vector<int> labels{};
  /// Whether the file names the nu form. It changes no prediction.
  bool is_nu = false;
};

/// Writes LIBSVM's text format, atomically. Column j is its feature j + 1.
SWARMSVM_API void export_libsvm(const SvmModel& model, const std::filesystem::path& path,
                                const LibsvmOptions& options = {});

/// Writes the pieces to a new file beside `path`, flushes it and renames it. So `path` has its old
/// content or the new, even after a crash. A link is followed, and a pipe or device is written to.
SWARMSVM_API void write_atomically(const std::filesystem::path& path,
                                   std::span<const std::string_view> pieces);

}  // namespace swarmsvm
