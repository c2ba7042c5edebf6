#include "swarmsvm/files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <memory>
#include <random>

#include "io/stored_models.hpp"
#include "runtime/machine.hpp"

namespace swarmsvm {
namespace {

namespace fs = std::filesystem;

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

/// Reports errno for the path that the caller gave.
void require_io(bool succeeded, const fs::path& path) {
  if (succeeded) return;
  const std::error_code cause(errno, std::generic_category());
  throw fs::filesystem_error("swarmsvm", path, cause);
}

void write_pieces(const File& file, std::span<const std::string_view> pieces,
                  const fs::path& path) {
  for (const std::string_view piece : pieces) {
    const char* const first = std::to_address(piece.begin());
    require_io(piece.empty() || std::fwrite(first, piece.size(), 1, file.get()) == 1, path);
  }
  require_io(std::fflush(file.get()) == 0, path);
}

}  // namespace

void write_atomically(const fs::path& path, std::span<const std::string_view> pieces) {
  struct stat old{};
  const bool exists = stat(path.c_str(), &old) == 0;
  if (exists && !S_ISREG(old.st_mode)) {
    const File file(std::fopen(path.c_str(), "wbe"));
    require_io(file != nullptr, path);
    return write_pieces(file, pieces, path);
  }
  require_io(!exists || access(path.c_str(), W_OK) == 0, path);  // A rename would not ask.
  const fs::path target = exists ? fs::canonical(path) : path;
  const fs::path temporary =
      target.parent_path() / join(".swarmsvm-", getpid(), "-", std::random_device()(), ".tmp");
  const File file(std::fopen(temporary.c_str(), "wbxe"));
  require_io(file != nullptr, path);
  try {
    require_io(!exists || fchmod(fileno(file.get()), old.st_mode & 0777U) == 0, path);
    write_pieces(file, pieces, path);
    require_io(fsync(fileno(file.get())) == 0, path);
    require_io(std::rename(temporary.c_str(), target.c_str()) == 0, path);
  } catch (...) {
    unlink(temporary.c_str());
    throw;
  }
}

void save(const Pipeline& pipeline, const fs::path& path) {
  write_atomically(path, archive_of(pipeline).finish());
}

void save(const AnyModel& model, const fs::path& path) { save(Pipeline({model}), path); }

Pipeline load(const fs::path& path) {
  const File file(std::fopen(path.c_str(), "rbe"));
  // The size is that of the open file, as a save may put another in its place at any time.
  struct stat status{};
  require_io(file != nullptr && fstat(fileno(file.get()), &status) == 0, path);
  const auto size = static_cast<std::size_t>(status.st_size);
  std::string start(kMagic.size(), '\0');
  start.resize(std::fread(start.data(), 1, start.size(), file.get()));
  require_io(std::ferror(file.get()) == 0, path);
  require(start == kMagic && size >= start.size(), path.string(), " is not a swarmsvm model file.");
  // Values that are stored as float32 double in size.
  require_memory(2 * static_cast<double>(size), "This model", "Load it on a larger machine.");
  require_io(std::fseek(file.get(), 0, SEEK_SET) == 0, path);
  try {
    return read_pipeline(size, [&](std::span<char> out) {
      const bool is_whole = out.empty() || std::fread(out.data(), out.size(), 1, file.get()) == 1;
      require_io(is_whole || std::ferror(file.get()) == 0, path);
      require(is_whole, kDamaged, "it was cut short while it was read.");
    });
  } catch (const std::invalid_argument& error) {
    throw std::invalid_argument(join(path.string(), ": ", error.what()));
  }
}

}  // namespace swarmsvm
