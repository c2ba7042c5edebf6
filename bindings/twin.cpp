#include "swarmsvm/twin.hpp"

#include "convert.hpp"
#include "swarmsvm/weight_share.hpp"

namespace swarmsvm::bindings {

void bind_twin(py::module_& module) {
  py::native_enum<TwinFamily>(module, "TwinFamily", "enum.Enum")
      .value("planes", TwinFamily::planes)
      .value("projections", TwinFamily::projections)
      .finalize();
  py::native_enum<TwinLoss>(module, "TwinLoss", "enum.Enum")
      .value("hinge", TwinLoss::hinge)
      .value("squared", TwinLoss::squared)
      .finalize();
  py::class_<TwinOptions>(module, "TwinOptions")
      .def(py::init<TwinFamily, Kernel, TwinLoss, std::array<double, 2>, std::array<double, 2>,
                    std::size_t, std::uint64_t, std::size_t, bool, double, std::int64_t,
                    std::vector<double>, bool>(),
           py::arg("family"), py::arg("kernel"), py::arg("loss"), py::arg("c"), py::arg("ridge"),
           py::arg("basis_size"), py::arg("seed"), py::arg("directions"), py::arg("is_geometric"),
           py::arg("tolerance"), py::arg("max_iterations"), py::arg("class_weights"),
           py::arg("balance_classes"));

  py::class_<TwinModel> model(module, "TwinModel");
  pickle_as_bytes(model);
  def_array(model, "classes", &TwinSolution::classes);
  def_array(model, "basis", &TwinSolution::basis);
  def_array(model, "biases", &TwinSolution::biases);
  def_array(model, "iterations", &TwinSolution::iterations);
  def_value(model, "termination", &TwinSolution::termination);
  def_value(model, "raised_ridge", &TwinSolution::raised_ridge);
  def_value(model, "has_equal_means", &TwinSolution::has_equal_means);
  def_prediction(model, "predict", &TwinModel::predict);
  def_prediction(model, "decision_values", &TwinModel::decision_values);
  def_prediction(model, "class_scores", &TwinModel::class_scores);
  model
      .def_property_readonly("gamma",
                             [](const TwinModel& self) { return self.solution().kernel.gamma; })
      .def_property_readonly("basis_weights",
                             [](const TwinModel& self) {
                               const auto& [values, starts, indices] = self.solution().weights;
                               return py::make_tuple(to_array(values), to_array(indices),
                                                     to_array(starts));
                             })
      .def("linear_weights", [](const TwinModel& self, std::size_t plane) {
        return to_array(self.linear_weights(plane));
      });
  def_fit(module, "fit_twin", &fit_twin);
  module.def("weight_scores",
             [](const py::object& x) { return to_array(weight_scores(Data(x).view())); });
  module.def("features_with_share", [](const Array<double>& scores, double threshold) {
    return to_array(features_with_share(span_of(scores), threshold));
  });
}

}  // namespace swarmsvm::bindings
