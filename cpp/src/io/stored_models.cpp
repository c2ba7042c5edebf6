// The fields that each kind of object stores. Their names and meanings are part of the format.
#include "io/stored_models.hpp"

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

auto writer(ArchiveWriter& archive) {
  return [&archive](const std::string& name, const auto& value) { archive.write(name, value); };
}

auto reader(ArchiveReader& archive) {
  return [&archive](const std::string& name, auto& value) { archive.read(name, value); };
}

/// After the fields have been read.
void check_names(Kernel& kernel, Termination termination) {
  kernel.gamma_rule = GammaRule::given;
  require(kernel.type <= KernelType::precomputed && termination <= Termination::stalled, kDamaged,
          "it names an unknown kernel or outcome.");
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
void write_members(ArchiveWriter& archive, const std::string& name, const auto& items,
                   T Item::* member) {
  std::vector<T> values;
  values.reserve(items.size());
  for (const Item& item : items) values.push_back(item.*member);
  archive.write(name, std::move(values));
}

template <class Item, class T>
void read_members(ArchiveReader& archive, const std::string& name, std::vector<Item>& items,
                  T Item::* member) {
  std::vector<T> values;
  archive.read(name, values);
  require(values.size() == items.size(), kDamaged, kUneven);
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

void write_fields(ArchiveWriter& archive, const SvmModel& model) {
  visit_solution(model.solution(), writer(archive));
}

SvmModel read_svm(ArchiveReader& archive) {
  SvmSolution solution;
  visit_solution(solution, reader(archive));
  check_names(solution.kernel, solution.termination);
  require(solution.task <= SvmTask::one_class, kDamaged, "it names an unknown task.");
  return SvmModel(std::move(solution));
}

void write_fields(ArchiveWriter& archive, const TwinModel& model) {
  visit_twin(model.solution(), writer(archive));
}

TwinModel read_twin(ArchiveReader& archive) {
  TwinSolution solution;
  visit_twin(solution, reader(archive));
  check_names(solution.kernel, solution.termination);
  return TwinModel(std::move(solution));
}

void write_fields(ArchiveWriter& archive, const FalkModel& model) {
  const std::vector<LocalSvm>& models = model.solution().models;
  visit_falk(model.solution(), writer(archive));
  write_members(archive, "models.rows", models, &LocalSvm::rows);
  write_members(archive, "models.gamma", models, &LocalSvm::gamma);
  visit_local_lists([&](const std::string& name, auto list_of) {
    std::vector<decltype(&list_of(models[0]))> lists;
    std::vector<std::size_t> sizes;
    for (const LocalSvm& local : models) {
      lists.push_back(&list_of(local));
      sizes.push_back(list_of(local).size());
    }
    archive.write_joined("models." + name, lists);
    archive.write("models." + name + ".sizes", std::move(sizes));
  });
}

FalkModel read_falk(ArchiveReader& archive) {
  FalkSolution solution;
  visit_falk(solution, reader(archive));
  check_names(solution.kernel, solution.termination);
  std::vector<LocalSvm>& models = solution.models;
  models.resize(solution.centers.size());
  read_members(archive, "models.rows", models, &LocalSvm::rows);
  read_members(archive, "models.gamma", models, &LocalSvm::gamma);
  visit_local_lists([&](const std::string& name, auto list_of) {
    using List = std::remove_cvref_t<decltype(list_of(models[0]))>;
    const auto all = archive.get<List>("models." + name);
    const auto sizes = archive.get<std::vector<std::size_t>>("models." + name + ".sizes");
    require(sizes.size() == models.size(), kDamaged, kUneven);
    std::span rest(all);
    for (std::size_t m = 0; m < models.size(); rest = rest.subspan(sizes[m++])) {
      require(sizes[m] <= rest.size(), kDamaged, kUneven);
      list_of(models[m]).assign(rest.data(), rest.data() + sizes[m]);
    }
  });
  return FalkModel(std::move(solution));
}

void write_fields(ArchiveWriter& archive, const NaiveBayesModel& model) {
  visit_bayes(model.counts(), model.smoothing(), model.weights(), writer(archive));
}

NaiveBayesModel read_naive_bayes(ArchiveReader& archive) {
  NaiveBayesCounts counts;
  Smoothing smoothing;
  std::vector<double> weights;
  visit_bayes(counts, smoothing, weights, reader(archive));
  return {std::move(counts), smoothing, std::move(weights)};
}

void write_fields(ArchiveWriter& archive, const Preprocessor& step) {
  archive.write("inputs", step.inputs());
  visit_output_members(
      [&](const char* name, auto member) { write_members(archive, name, step.outputs(), member); });
}

Preprocessor read_preprocessor(ArchiveReader& archive) {
  std::vector<OutputColumn> outputs(archive.count("source"));
  visit_output_members(
      [&](const char* name, auto member) { read_members(archive, name, outputs, member); });
  return {archive.get<std::size_t>("inputs"), std::move(outputs)};
}

AnyModel read_model(ArchiveReader& archive) {
  const auto kind = archive.get<std::size_t>("model");
  require(kind < std::variant_size_v<AnyModel>, kDamaged, "it names an unknown model.");
  archive.set_prefix("model.");
  if (kind == 0) return read_svm(archive);
  if (kind == 1) return read_twin(archive);
  if (kind == 2) return read_falk(archive);
  return read_naive_bayes(archive);
}

void visit_texts(auto& parts, auto& attachments, auto field) {
  field("names", parts.columns.names);
  field("missing_values", parts.columns.missing_values);
  field("labels", parts.labels);
  field("attachments", attachments);
}

std::string stored_bytes(std::string_view kind, const auto& object) {
  ArchiveWriter archive(kind);
  write_fields(archive, object);
  return archive.finish_as_bytes();
}

auto stored_object(std::string_view kind, std::string_view bytes, auto read) {
  ArchiveReader archive(bytes.size(), source_of(bytes), kind);
  return read(archive);
}

}  // namespace

ArchiveWriter archive_of(const Pipeline& pipeline) {
  const PipelineParts& parts = pipeline.parts();
  ArchiveWriter archive("pipeline");
  visit_texts(parts, pipeline.attachments(), writer(archive));
  std::vector<Index> categorical;
  for (const auto& [column, names] : parts.columns.categories) {
    categorical.push_back(column);
    archive.write("categories." + std::to_string(column), names);
  }
  archive.write("categorical", std::move(categorical));
  archive.write("break_ties", parts.break_ties);
  archive.write("steps", parts.steps.size());
  archive.write("model", parts.model.index());
  archive.set_prefix("model.");
  std::visit([&](const auto& model) { write_fields(archive, model); }, parts.model);
  for (std::size_t s = 0; s < parts.steps.size(); ++s) {
    archive.set_prefix("steps." + std::to_string(s) + ".");
    write_fields(archive, parts.steps[s]);
  }
  return archive;
}

Pipeline read_pipeline(std::size_t size, const ArchiveReader::Source& source) {
  ArchiveReader archive(size, source, "pipeline");
  PipelineParts parts{read_model(archive)};
  archive.set_prefix("");
  std::vector<std::string> attachments;
  visit_texts(parts, attachments, reader(archive));
  for (const Index column : archive.get<std::vector<Index>>("categorical")) {
    const auto [entry, is_new] = parts.columns.categories.try_emplace(column);
    require(is_new, kDamaged, "it lists a column twice.");
    archive.read("categories." + std::to_string(column), entry->second);
  }
  archive.read("break_ties", parts.break_ties);
  for (const auto steps = archive.get<std::size_t>("steps"); parts.steps.size() < steps;) {
    archive.set_prefix("steps." + std::to_string(parts.steps.size()) + ".");
    parts.steps.push_back(read_preprocessor(archive));
  }
  return Pipeline(std::move(parts), std::move(attachments));
}

Pipeline Pipeline::from_bytes(std::string_view bytes) {
  return read_pipeline(bytes.size(), source_of(bytes));
}

std::string Pipeline::to_bytes() const { return archive_of(*this).finish_as_bytes(); }

std::string SvmModel::to_bytes() const { return stored_bytes("svm", *this); }
std::string TwinModel::to_bytes() const { return stored_bytes("twin", *this); }
std::string FalkModel::to_bytes() const { return stored_bytes("falk", *this); }
std::string NaiveBayesModel::to_bytes() const { return stored_bytes("naive_bayes", *this); }
std::string Preprocessor::to_bytes() const { return stored_bytes("preprocessor", *this); }

SvmModel SvmModel::from_bytes(std::string_view bytes) {
  return stored_object("svm", bytes, read_svm);
}
TwinModel TwinModel::from_bytes(std::string_view bytes) {
  return stored_object("twin", bytes, read_twin);
}
FalkModel FalkModel::from_bytes(std::string_view bytes) {
  return stored_object("falk", bytes, read_falk);
}

NaiveBayesModel NaiveBayesModel::from_bytes(std::string_view bytes) {
  return stored_object("naive_bayes", bytes, read_naive_bayes);
}

Preprocessor Preprocessor::from_bytes(std::string_view bytes) {
  return stored_object("preprocessor", bytes, read_preprocessor);
}

}  // namespace swarmsvm
