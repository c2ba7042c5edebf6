// The fields that each kind of object stores. Their names and meanings are part of the format.
#include "io/archive.hpp"
#include "swarmsvm/naive_bayes.hpp"
#include "swarmsvm/preprocess.hpp"
#include "swarmsvm/svm.hpp"

namespace swarmsvm {
namespace {

void visit_solution(auto& s, auto field) {
  field("task", s.task);
  field("kernel", s.kernel.type);
  field("gamma", s.kernel.gamma);
  field("degree", s.kernel.degree);
  field("coef0", s.kernel.coef0);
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
  visit_solution(solution(),
                 [&](const char* name, const auto& value) { archive.write(name, value); });
  return archive.to_bytes();
}

SvmModel SvmModel::from_bytes(std::string_view bytes) {
  const Archive archive = Archive::parse(bytes, "svm");
  SvmSolution solution;
  solution.kernel.gamma_rule = GammaRule::given;
  visit_solution(solution, [&](const char* name, auto& value) { archive.read(name, value); });
  require(solution.kernel.type <= KernelType::precomputed && solution.task <= SvmTask::one_class &&
              solution.termination <= Termination::stalled,
          Archive::kDamaged, "it names an unknown task, kernel or outcome.");
  return SvmModel(std::move(solution));
}

std::string NaiveBayesModel::to_bytes() const {
  Archive archive("naive_bayes");
  visit_bayes(counts(), smoothing(), weights(),
              [&](const char* name, const auto& value) { archive.write(name, value); });
  return archive.to_bytes();
}

NaiveBayesModel NaiveBayesModel::from_bytes(std::string_view bytes) {
  const Archive archive = Archive::parse(bytes, "naive_bayes");
  NaiveBayesCounts counts;
  Smoothing smoothing;
  std::vector<double> weights;
  visit_bayes(counts, smoothing, weights,
              [&](const char* name, auto& value) { archive.read(name, value); });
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
