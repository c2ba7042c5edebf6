// The fields that each kind of object stores. Their names and meanings are part of the format.
#include "io/archive.hpp"
#include "swarmsvm/naive_bayes.hpp"
#include "swarmsvm/preprocess.hpp"
#include "swarmsvm/svm.hpp"
#include "swarmsvm/twin.hpp"

namespace swarmsvm {
namespace {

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
  visit_output_members([&]<class T>(const char* name, T OutputColumn::* member) {
    std::vector<T> values;
    values.reserve(outputs_.size());
    for (const OutputColumn& output : outputs_) values.push_back(output.*member);
    archive.write(name, values);
  });
  return archive.to_bytes();
}

Preprocessor Preprocessor::from_bytes(std::string_view bytes) {
  const Archive archive = Archive::parse(bytes, "preprocessor");
  std::size_t inputs = 0;
  std::vector<Index> sources;
  archive.read("inputs", inputs);
  archive.read("source", sources);
  std::vector<OutputColumn> outputs(sources.size());
  visit_output_members([&]<class T>(const char* name, T OutputColumn::* member) {
    std::vector<T> values;
    archive.read(name, values);
    require(values.size() == outputs.size(), Archive::kDamaged, "its fields differ in length.");
    for (std::size_t o = 0; o < outputs.size(); ++o) outputs[o].*member = values[o];
  });
  return {inputs, std::move(outputs)};
}

}  // namespace swarmsvm
