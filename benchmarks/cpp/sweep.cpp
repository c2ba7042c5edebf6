// The C++ side of benchmarks/sweep.py, which writes its input:  sweep NAME FOLDER FEATURES GAMMA
#include <algorithm>
#include <chrono>
#include <fstream>
#include <iostream>
#include <string>
#include <swarmsvm/swarmsvm.hpp>

namespace {

using namespace swarmsvm;
namespace fs = std::filesystem;

template <class T>
std::vector<T> read_array(const fs::path& path) {
  std::vector<T> values(fs::file_size(path) / sizeof(T));
  std::ifstream(path, std::ios::binary)
      .read(reinterpret_cast<char*>(values.data()),
            static_cast<std::streamsize>(values.size() * sizeof(T)));
  return values;
}

StoredRows read_rows(const std::string& start) {
  return {read_array<double>(start + ".values"), read_array<std::int64_t>(start + ".starts"),
          read_array<Index>(start + ".indices")};
}

/// The least time of up to five runs.
void report(const char* step, const auto& action) {
  double least = 1e9;
  double total = 0;
  for (int run = 0; run < 5 && total < 0.5; ++run) {
    const auto start = std::chrono::steady_clock::now();
    action();
    const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
    least = std::min(least, took.count());
    total += took.count();
  }
  std::cout << step << ' ' << least << '\n';
}

struct Case {
  std::string name;
  DataView x;
  std::vector<Index> labels;
  std::vector<double> targets;
  Kernel kernel;

  [[nodiscard]] FalkOptions falk() const { return {{kernel}, 1000, false}; }

  /// Python's defaults.
  [[nodiscard]] static FalkSelection falk_selection() {
    FalkSelection selection;
    for (const std::size_t neighbors : {250U, 500U, 1000U, 2000U}) {
      for (const double c : {1.0, 4.0, 16.0, 64.0}) {
        for (const double quantile : {0.01, 0.1, 0.5, 0.9}) {
          selection.candidates.push_back(
              {.svm = {.c = c}, .neighbors = neighbors, .gamma_quantile = quantile});
        }
      }
    }
    return selection;
  }

  [[nodiscard]] AnyModel fit() const {
    SvmOptions svm{.kernel = kernel, .cache_megabytes = 2000};
    if (name.starts_with("Nu") || name == "OneClassSVM") svm.nu = name == "NuSVR" ? 0.5 : 0.2;
    if (name == "OneClassSVM") return fit_one_class(x, svm);
    if (name.ends_with("SVR")) return fit_svr(x, targets, svm);
    if (name.starts_with("Twin")) return fit_twin(x, labels, {TwinFamily::planes, kernel});
    if (name.starts_with("Proj")) return fit_twin(x, labels, {TwinFamily::projections, kernel});
    if (name == "FalkSVC") return fit_falk(x, labels, falk());
    if (name == "FalkSVCCV") return select_falk(x, labels, falk_selection()).model;
    if (!name.starts_with("WeightedNB")) return fit_svc(x, labels, svm);
    return fit_naive_bayes(
        x.dense(), labels, std::ranges::max(labels) + 1,
        {.weighting = name.ends_with("swarm") ? Weighting::swarm : Weighting::uniform});
  }

  [[nodiscard]] bool is_searched() const {
    return x.rows() <= 20'000 &&
           (name == "SVC" || name == "SVR" || name == "TwinSVC" || name == "FalkSVC");
  }

  [[nodiscard]] SearchResult search() const {
    SearchData data{.x = x, .folds = stratified_folds(labels, 3)};
    const SearchOptions grid{.coordinates = {{.low = 0, .high = 2, .is_integer = true},
                                             {.low = kernel.gamma / 2, .high = kernel.gamma}},
                             .method = GridSearch{2}};
    SvmSearch svm{{kernel}, {{SvmParameter::c}, {SvmParameter::gamma}}};
    TwinSearch twin{{.kernel = kernel}, {{TwinParameter::c1}, {TwinParameter::gamma}}};
    FalkSearch local{falk(), {{FalkParameter::c}, {FalkParameter::gamma}}};
    for (const double c : {0.5, 1.0, 2.0}) {
      svm.axes[0].choices.push_back({.c = c});
      twin.axes[0].choices.push_back({.c = {c, 1}});
      local.axes[0].choices.push_back({.svm = {.c = c}});
    }
    if (name == "SVR") {
      data.targets = targets;
      svm.metric = Metric::r2;
    } else {
      data.labels = labels;
    }
    if (name == "TwinSVC") return search_twin(data, twin, grid);
    return name == "FalkSVC" ? search_falk(data, local, grid) : search_svm(data, svm, grid);
  }
};

void time_encoder(MatrixView x, const DataView& queries) {
  const Preprocessing plan{.numeric_steps = {Impute{Impute::Strategy::median}, Standardize{}}};
  Preprocessor encoder = Preprocessor::identity(1);
  report("fit", [&] { encoder = Preprocessor::fit(x, plan); });
  report("predict", [&] { return encoder.transform_rows(queries); });
}

void time_model(const Case& job, const DataView& queries, const fs::path& file) {
  if (job.name == "FalkSVCCV" || job.name.ends_with("swarm"))
    return report("search", [&] { return job.fit(); });
  std::vector<Pipeline> fitted;
  report("fit", [&] { fitted = {Pipeline({job.fit()})}; });
  const Pipeline& model = fitted[0];
  report("predict", [&] {
    const bool classifies = model.task() == SvmTask::classification;
    return classifies ? model.predict(queries).size() : model.scores(queries).size();
  });
  report("save", [&] { save(model, file); });
  report("load", [&] { return load(file); });
  if (job.is_searched()) report("search", [&] { return job.search(); });
}

}  // namespace

int main(int count, char** arguments) try {
  if (count != 5) throw std::invalid_argument("Usage: sweep NAME FOLDER FEATURES GAMMA");
  const std::string name = arguments[1];
  const fs::path folder = arguments[2];
  const std::size_t features = std::stoul(arguments[3]);
  const StoredRows train = read_rows(folder / "train");
  const StoredRows test = read_rows(folder / "test");
  const Case job{name,
                 train.view(features),
                 read_array<Index>(folder / "labels"),
                 read_array<double>(folder / "targets"),
                 {name.ends_with("linear") ? KernelType::linear : KernelType::rbf, GammaRule::given,
                  std::stod(arguments[4])}};
  if (name == "TableEncoder") {
    time_encoder(job.x.dense(), test.view(features));
  } else {
    time_model(job, test.view(features), folder / "model");
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
