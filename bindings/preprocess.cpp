#include "swarmsvm/preprocess.hpp"

#include "convert.hpp"

namespace swarmsvm::bindings {
namespace {

/// A row of `table` is an output's fill or NaN, its shift, scale, offset, low and high.
Preprocessor preprocessor_from_columns(const Array<double>& table) {
  const MatrixView rows = view_of(table);
  if (rows.columns != 6) throw std::invalid_argument("An output has six numbers.");
  std::vector<OutputColumn> outputs;
  for (Index source = 0; source < rows.rows; ++source) {
    const auto v = rows.row(source);
    outputs.push_back({source, -1, !std::isnan(v[0]), v[0], v[1], v[2], v[3], v[4], v[5]});
  }
  return {rows.rows, std::move(outputs)};
}

}  // namespace

void bind_preprocess(py::module_& module) {
  py::native_enum<Impute::Strategy>(module, "ImputeStrategy", "enum.Enum")
      .value("mean", Impute::Strategy::mean)
      .value("median", Impute::Strategy::median)
      .value("most_frequent", Impute::Strategy::most_frequent)
      .value("constant", Impute::Strategy::constant)
      .finalize();
  py::class_<Impute>(module, "Impute").def(py::init<Impute::Strategy, double, bool>());
  py::class_<Standardize>(module, "Standardize").def(py::init<bool, bool, bool>());
  py::class_<ScaleToRange>(module, "ScaleToRange").def(py::init<double, double, bool>());
  py::class_<ScaleByMaximum>(module, "ScaleByMaximum").def(py::init<bool>());
  py::class_<ScaleByQuantiles>(module, "ScaleByQuantiles")
      .def(py::init<bool, bool, double, double, double>());
  py::class_<Preprocessing>(module, "Preprocessing")
      .def(py::init<>())
      .def_readwrite("categorical", &Preprocessing::categorical)
      .def_readwrite("max_categories", &Preprocessing::max_categories)
      .def_readwrite("numeric_steps", &Preprocessing::numeric_steps)
      .def_readwrite("final_steps", &Preprocessing::final_steps);

  module.def("category_codes", [](const Texts& names, const Texts& cells) {
    return to_array(category_codes(names, cells));
  });
  py::class_<Preprocessor> preprocessor(module, "Preprocessor");
  pickle_as_bytes(preprocessor);
  preprocessor
      .def_static("fit",
                  [](const Array<double>& x, const Preprocessing& plan, int threads) {
                    return run_released(threads,
                                        [&, view = view_of(x)](const Execution& execution) {
                                          return Preprocessor::fit(view, plan, {}, execution);
                                        });
                  })
      .def_static("identity", &Preprocessor::identity)
      .def_static("from_columns", &preprocessor_from_columns)
      .def("keeping", [](const Preprocessor& self,
                         const Array<std::uint8_t>& mask) { return self.keeping(span_of(mask)); })
      .def("transform",
           [](const Preprocessor& self, const Array<double>& x, int threads) {
             return to_array(
                 run_released(threads, [&, view = view_of(x)](const Execution& execution) {
                   return self.transform(view, execution);
                 }));
           })
      .def_property_readonly("origins", [](const Preprocessor& self) {
        std::vector<std::pair<Index, int>> origins;
        for (const OutputColumn& output : self.outputs())
          origins.emplace_back(output.source, output.category);
        return origins;
      });
}

}  // namespace swarmsvm::bindings
