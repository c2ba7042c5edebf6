// Small pipelines of every kind, and what the tests and the fuzzer do with changed bytes.
#pragma once

#include <cstring>
#include <new>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "io/checksum.hpp"
#include "samples.hpp"
#include "swarmsvm/swarmsvm.hpp"

namespace swarmsvm::samples {

/// Each takes three columns.
inline std::vector<Pipeline> small_pipelines() {
  Circle data(24, 3);
  for (std::size_t i = 0; i < 24; ++i) data.values[3 * i + 2] = static_cast<double>(i % 3);
  for (std::size_t i = 0; i < 24; i += 4) data.labels[i] = 2;
  StoredRows sparse{data.values, {0}, {}};
  for (std::size_t k = 0; k < data.values.size(); ++k) {
    sparse.indices.push_back(static_cast<Index>(k % 3));
    if (k % 3 == 2) sparse.row_starts.push_back(static_cast<std::int64_t>(k + 1));
  }
  const auto encoder =
      Preprocessor::fit(data.x(), {.categorical = {2}, .numeric_steps = {Impute{}, Standardize{}}});
  const std::vector<double> encoded = encoder.transform(data.x());
  const MatrixView wide{encoded.data(), 24, encoder.outputs().size()};
  const Columns columns{{"a", "b", "c"}, {{2, {"", "u", "v"}}}, {"?"}};
  const SvmOptions calibrated{.probability = true};
  const Kernel linear{.type = KernelType::linear};
  const Kernel cubic{.type = KernelType::polynomial};
  const NaiveBayesOptions counted{.categorical = {2}, .weighting = Weighting::uniform};
  const std::vector<PipelineParts> all = {
      {fit_svc(wide, data.labels, calibrated), {encoder}, columns, {"x", "y", "z"}},
      {fit_svc(sparse.view(3), data.labels, {.kernel = linear}), {Preprocessor::identity(3)}},
      {fit_svr(sparse.view(3), data.targets, {.kernel = cubic})},
      {fit_one_class(data.x())},
      {fit_twin(data.x(), data.labels)},
      {fit_twin(data.x(), data.labels, {.family = TwinFamily::projections, .kernel = linear})},
      {fit_falk(data.x(), data.labels, {.svm = calibrated, .neighbors = 10})},
      {fit_falk(sparse.view(3), data.labels, {.neighbors = 10, .route = FalkRoute::center})},
      {fit_naive_bayes(data.x(), data.labels, 3, counted), {}, columns}};
  return {all.begin(), all.end()};
}

/// Makes the checksum right, so that a change reaches the checks behind it.
inline std::string resealed(std::string bytes) {
  if (bytes.size() < 8) return bytes;
  Checksum checksum;
  checksum.add(std::string_view(bytes).substr(0, bytes.size() - 8));
  const std::uint64_t value = checksum.value();
  std::memcpy(&bytes[bytes.size() - 8], &value, 8);
  return bytes;
}

/// Returns whether the bytes loaded and predicted. Anything but a clear refusal escapes.
inline bool load_and_use(std::string_view bytes) {
  try {
    const Pipeline pipeline = Pipeline::from_bytes(bytes);
    if (pipeline.inputs() > 1000) return false;
    const std::size_t rows = 2 + bytes.size() % 2 * 5;  // Few rows take a path of their own.
    const std::vector<double> values =
        pipeline.encode(std::vector<std::string_view>(rows * pipeline.inputs(), "1"));
    const MatrixView x{values.data(), rows, pipeline.inputs()};
    const Execution serial{.threads = 1};
    std::size_t outputs = pipeline.scores(x, serial).size();
    if (pipeline.has_probabilities()) outputs += pipeline.probabilities(x, serial).size();
    if (pipeline.task() == SvmTask::classification)
      outputs += pipeline.name_of(pipeline.predict(x, serial)[0]).size();
    return outputs > 0;
  } catch (const std::invalid_argument&) {
    return false;
  } catch (const OutOfMemory&) {
    return false;
  }
}

}  // namespace swarmsvm::samples
