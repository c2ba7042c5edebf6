// The fields that each kind of object stores. Their names and meanings are part of the format.
#include "io/archive.hpp"
#include "swarmsvm/falk.hpp"
#include "swarmsvm/naive_bayes.hpp"
#include "swarmsvm/preprocess.hpp"
#include "swarmsvm/svm.hpp"
#include "swarmsvm/twin.hpp"

namespace swarmsvm {
namespace {

constexpr const char* kUneven = "its fields differ in length.";

void visit_kernel(auto& kernel, auto field) {
  field("kernel", kernel.type);
  field("gamma", kernel.gamma);
  field("degree", kernel.degree);
  field("coef0", kernel.coef0);
}

void visit_rows(const std::string& name, auto& rows, auto field) {
  field(name + ".values", rows.values);
  field(name + ".row_starts", rows.row_starts);
  field(name + ".indices", rows.indices);
}

auto writer(Archive& archive) {
  return [&archive](const std::string& name, const auto& value) { archive.write(name, value); };
}

auto reader(const Archive& archive) {
  return [&archive](const std::string& name, auto& value) { archive.read(name, value); };
}

/// After the fields have been read.
void check_names(Kernel& kernel, Termination termination) {
  kernel.gamma_rule = GammaRule::given;
  require(kernel.type <= KernelType::precomputed && termination <= Termination::stalled,
          Archive::kDamaged, "it names an unknown kernel or outcome.");
}

void visit_solution(auto& s, auto field) {
  field("task", s.task);
  visit_kernel(s.kernel, field);
  field("features", s.features);
  field("classes", s.classes);
  field("class_weights", s.class_weights);
  field("support", s.support);
  field("support_per_class", s.support_per_class);
  field("support_vectors", s.support_vectors);
  field("support_row_starts", s.support_row_starts);
  field("support_indices", s.support_indices);
  field("coefficients", s.coefficients);
  field("intercepts", s.intercepts);
  field("sigmoid_slopes", s.sigmoid_slopes);
  field("sigmoid_offsets", s.sigmoid_offsets);
  field("iterations", s.iterations);
  field("termination", s.termination);
  field("tolerance", s.tolerance);
  field("float32_error", s.float32_error);
}

void visit_twin(auto& s, auto field) {
  visit_kernel(s.kernel, field);
  field("features", s.features);
  field("classes", s.classes);
  field("directions", s.directions);
  field("basis", s.basis);
  visit_rows("basis_vectors", s.basis_vectors, field);
  visit_rows("weights", s.weights, field);
  field("biases", s.biases);
  field("scales", s.scales);
  field("iterations", s.iterations);
  field("termination", s.termination);
  field("raised_ridge", s.raised_ridge);
  field("has_equal_means", s.has_equal_means);
  field("tolerance", s.tolerance);
  field("float32_error", s.float32_error);
}

void visit_falk(auto& s, auto field) {
  visit_kernel(s.kernel, field);
  field("features", s.features);
  field("classes", s.classes);
  visit_rows("points", s.points, field);
  field("centers", s.centers);
  field("center_points", s.center_points);
  field("model_of_point", s.model_of_point);
  field("has_probabilities", s.has_probabilities);
  field("iterations", s.iterations);
  field("termination", s.termination);
}

/// Calls list(name, a function from a model to that member) for each of its lists.
void visit_local_lists(auto list) {
  list("classes", [](auto& m) -> auto& { return m.classes; });
  list("support", [](auto& m) -> auto& { return m.support; });
  list("coefficients.values", [](auto& m) -> auto& { return m.coefficients.values; });
  list("coefficients.row_starts", [](auto& m) -> auto& { return m.coefficients.row_starts; });
  list("coefficients.indices", [](auto& m) -> auto& { return m.coefficients.indices; });
  list("intercepts", [](auto& m) -> auto& { return m.intercepts; });
  list("sigmoid_slopes", [](auto& m) -> auto& { return m.sigmoid_slopes; });
  list("sigmoid_offsets", [](auto& m) -> auto& { return m.sigmoid_offsets; });
}

/// A field with one member of each item.
template <class Item, class T>
void write_members(Archive& archive, const std::string& name, const std::vector<Item>& items,
                   T Item::* member) {
  std::vector<T> values;
  values.reserve(items.size());
  for (const Item& item : items) values.push_back(item.*member);
  archive.write(name, values);
}

template <class Item, class T>
void read_members(const Archive& archive, const std::string& name, std::vector<Item>& items,
                  T Item::* member) {
  std::vector<T> values;
  archive.read(name, values);
  require(values.size() == items.size(), Archive::kDamaged, kUneven);
  for (std::size_t i = 0; i < items.size(); ++i) items[i].*member = values[i];
}

void visit_bayes(auto& counts, auto& smoothing, auto& weights, auto field) {
  field("features", counts.features);
  field("class_totals", counts.class_totals);
  field("totals", counts.totals);
  field("means", counts.means);
  field("squares", counts.squares);
  field("categorical", counts.categorical);
  field("code_starts", counts.code_starts);
  field("code_totals", counts.code_totals);
  field("alpha", smoothing.alpha);
  field("variance", smoothing.variance);
  field("weights", weights);
}

void visit_output_members(auto member) {
  member("source", &OutputColumn::source);
  member("category", &OutputColumn::category);
  member("fills", &OutputColumn::fills);
  member("fill", &OutputColumn::fill);
  member("shift", &OutputColumn::shift);
  member("scale", &OutputColumn::scale);
  member("offset", &OutputColumn::offset);
  member("low", &OutputColumn::low);
  member("high", &OutputColumn::high);
}

}  // namespace

std::string SvmModel::to_bytes() const {
  Archive archive("svm");
  visit_solution(solution(), writer(archive));
  return archive.to_bytes();
}

SvmModel SvmModel::from_bytes(std::string_view bytes) {
  const Archive archive = Archive::parse(bytes, "svm");
  SvmSolution solution;
  visit_solution(solution, reader(archive));
  check_names(solution.kernel, solution.termination);
  require(solution.task <= SvmTask::one_class, Archive::kDamaged, "it names an unknown task.");
  return SvmModel(std::move(solution));
}

std::string TwinModel::to_bytes() const {
  Archive archive("twin");
  visit_twin(solution(), writer(archive));
  return archive.to_bytes();
}

TwinModel TwinModel::from_bytes(std::string_view bytes) {
  const Archive archive = Archive::parse(bytes, "twin");
  TwinSolution solution;
  visit_twin(solution, reader(archive));
  check_names(solution.kernel, solution.termination);
  return TwinModel(std::move(solution));
}

std::string FalkModel::to_bytes() const {
  Archive archive("falk");
  const std::vector<LocalSvm>& models = solution().models;
  visit_falk(solution(), writer(archive));
  write_members(archive, "models.rows", models, &LocalSvm::rows);
  write_members(archive, "models.gamma", models, &LocalSvm::gamma);
  visit_local_lists([&](const std::string& name, auto list_of) {
    std::remove_cvref_t<decltype(list_of(models[0]))> all;
    std::vector<std::size_t> sizes;
    for (const LocalSvm& model : models) {
      all.insert(all.end(), list_of(model).begin(), list_of(model).end());
      sizes.push_back(list_of(model).size());
    }
    archive.write("models." + name, all);
    archive.write("models." + name + ".sizes", sizes);
  });
  return archive.to_bytes();
}

FalkModel FalkModel::from_bytes(std::string_view bytes) {
  const Archive archive = Archive::parse(bytes, "falk");
  FalkSolution solution;
  visit_falk(solution, reader(archive));
  check_names(solution.kernel, solution.termination);
  std::vector<LocalSvm>& models = solution.models;
  models.resize(solution.centers.size());
  read_members(archive, "models.rows", models, &LocalSvm::rows);
  read_members(archive, "models.gamma", models, &LocalSvm::gamma);
  visit_local_lists([&](const std::string& name, auto list_of) {
    std::remove_cvref_t<decltype(list_of(models[0]))> all;
    std::vector<std::size_t> sizes;
    archive.read("models." + name, all);
    archive.read("models." + name + ".sizes", sizes);
    require(sizes.size() == models.size(), Archive::kDamaged, kUneven);
    std::span rest(all);
    for (std::size_t m = 0; m < models.size(); rest = rest.subspan(sizes[m++])) {
      require(sizes[m] <= rest.size(), Archive::kDamaged, kUneven);
      list_of(models[m]).assign(rest.data(), rest.data() + sizes[m]);
    }
  });
  return FalkModel(std::move(solution));
}

std::string NaiveBayesModel::to_bytes() const {
  Archive archive("naive_bayes");
  visit_bayes(counts(), smoothing(), weights(), writer(archive));
  return archive.to_bytes();
}

NaiveBayesModel NaiveBayesModel::from_bytes(std::string_view bytes) {
  const Archive archive = Archive::parse(bytes, "naive_bayes");
  NaiveBayesCounts counts;
  Smoothing smoothing;
  std::vector<double> weights;
  visit_bayes(counts, smoothing, weights, reader(archive));
  return {std::move(counts), smoothing, std::move(weights)};
}

std::string Preprocessor::to_bytes() const {
  Archive archive("preprocessor");
  archive.write("inputs", inputs_);
  visit_output_members(
      [&](const char* name, auto member) { write_members(archive, name, outputs_, member); });
  return archive.to_bytes();
}

Preprocessor Preprocessor::from_bytes(std::string_view bytes) {
  const Archive archive = Archive::parse(bytes, "preprocessor");
  std::size_t inputs = 0;
  std::vector<Index> sources;
  archive.read("inputs", inputs);
  archive.read("source", sources);
  std::vector<OutputColumn> outputs(sources.size());
  visit_output_members(
      [&](const char* name, auto member) { read_members(archive, name, outputs, member); });
  return {inputs, std::move(outputs)};
}

}  // namespace swarmsvm
