#include "swarmsvm/files.hpp"

#include <pybind11/stl/filesystem.h>

#include <array>

#include "convert.hpp"

namespace swarmsvm::bindings {
namespace {

using Path = std::filesystem::path;

/// A variant without a default value needs more than pybind11's conversion.
AnyModel any_model(const py::object& model) {
  if (py::isinstance<SvmModel>(model)) return model.cast<SvmModel>();
  if (py::isinstance<TwinModel>(model)) return model.cast<TwinModel>();
  if (py::isinstance<FalkModel>(model)) return model.cast<FalkModel>();
  return model.cast<NaiveBayesModel>();
}

void bind_pipeline(py::module_& module) {
  py::native_enum<SvmTask>(module, "Task", "enum.Enum")
      .value("classification", SvmTask::classification)
      .value("regression", SvmTask::regression)
      .value("one_class", SvmTask::one_class)
      .finalize();
  py::class_<Columns>(module, "Columns")
      .def(py::init<Texts, std::map<Index, Texts>, Texts>())
      .def_readonly("names", &Columns::names)
      .def_readonly("categories", &Columns::categories)
      .def_readonly("missing_values", &Columns::missing_values);

  py::class_<Pipeline> pipeline(module, "Pipeline");
  pickle_as_bytes(pipeline);
  def_prediction(pipeline, "predict", &Pipeline::predict);
  def_prediction(pipeline, "scores", &Pipeline::scores);
  def_prediction(pipeline, "probabilities", &Pipeline::probabilities);
  pipeline
      .def(py::init([](const py::object& model, std::vector<Preprocessor> steps, Columns columns,
                       Texts labels, bool break_ties, Texts attachments) {
        return Pipeline(
            {any_model(model), std::move(steps), std::move(columns), std::move(labels), break_ties},
            std::move(attachments));
      }))
      .def_property_readonly("model",
                             [](const Pipeline& self) {
                               return std::visit([](auto m) { return py::cast(std::move(m)); },
                                                 self.parts().model);
                             })
      .def_property_readonly("columns", [](const Pipeline& self) { return self.parts().columns; })
      .def_property_readonly("labels", [](const Pipeline& self) { return self.parts().labels; })
      .def_property_readonly("attachments",
                             [](const Pipeline& self) {
                               py::list blobs;
                               for (const std::string& blob : self.attachments())
                                 blobs.append(py::bytes(blob));
                               return blobs;
                             })
      .def_property_readonly("inputs", &Pipeline::inputs)
      .def_property_readonly("used_columns", &Pipeline::used_columns)
      .def_property_readonly("task", &Pipeline::task)
      .def_property_readonly("classes", &Pipeline::classes)
      .def_property_readonly("has_probabilities", &Pipeline::has_probabilities)
      .def("name_of", &Pipeline::name_of)
      .def("knows", &Pipeline::knows)
      .def("encode", [](const Pipeline& self, std::size_t column, const Texts& cells) {
        std::vector<double> values;
        values.reserve(cells.size());
        for (const std::string& cell : cells) values.push_back(self.encode(column, cell));
        return to_array(std::move(values));
      });
}

}  // namespace

void bind_files(py::module_& module) {
  bind_pipeline(module);
  const py::call_guard<py::gil_scoped_release> released;
  module.def("save", py::overload_cast<const Pipeline&, const Path&>(&save), released);
  module.def("load", &load, released);
  module.def(
      "export_libsvm",
      [](const SvmModel& model, const Path& path, std::vector<int> labels, bool is_nu) {
        export_libsvm(model, path, {std::move(labels), is_nu});
      },
      released);
  module.def(
      "write_atomically",
      [](const Path& path, std::string_view bytes) { write_atomically(path, std::array{bytes}); },
      released);
}

}  // namespace swarmsvm::bindings
