// A libFuzzer target for the model file's loader. It writes its own seeds into the corpus folder.
#include <cstdint>
#include <filesystem>

#include "stored_samples.hpp"

extern "C" int LLVMFuzzerInitialize(const int* count, char*** arguments) {
  const std::filesystem::path corpus = (*arguments)[*count - 1];
  if (!std::filesystem::is_directory(corpus)) return 0;
  for (int k = 0; const swarmsvm::Pipeline& pipeline : swarmsvm::samples::small_pipelines())
    swarmsvm::save(pipeline, corpus / ("seed-" + std::to_string(k++)));
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace swarmsvm::samples;
  load_and_use(resealed({reinterpret_cast<const char*>(data), size}));
  return 0;
}
