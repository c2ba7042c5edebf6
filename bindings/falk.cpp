#include "swarmsvm/falk.hpp"

#include "convert.hpp"

namespace swarmsvm::bindings {

void bind_falk(py::module_& module) {
  py::native_enum<FalkRoute>(module, "FalkRoute", "enum.Enum")
      .value("neighbor", FalkRoute::neighbor)
      .value("center", FalkRoute::center)
      .finalize();
  py::class_<FalkOptions>(module, "FalkOptions")
      .def(py::init<SvmOptions, std::size_t, bool, double, double, FalkRoute>(), py::arg("svm"),
           py::arg("neighbors"), py::arg("has_local_gamma"), py::arg("gamma_quantile"),
           py::arg("balance"), py::arg("route"));
  py::class_<FalkSelection>(module, "FalkSelection")
      .def(py::init<std::vector<FalkOptions>, std::optional<std::size_t>, Metric, Index,
                    std::uint64_t>());

  py::class_<FalkModel> model(module, "FalkModel");
  pickle_as_bytes(model);
  def_array(model, "classes", &FalkSolution::classes);
  def_array(model, "centers", &FalkSolution::centers);
  def_value(model, "iterations", &FalkSolution::iterations);
  def_value(model, "termination", &FalkSolution::termination);
  def_prediction(model, "route", &FalkModel::route);
  def_prediction(model, "predict", &FalkModel::predict);
  def_prediction(model, "decision_values", &FalkModel::decision_values);
  def_prediction(model, "class_scores", &FalkModel::class_scores);
  def_prediction(model, "probabilities", &FalkModel::probabilities);
  model.def_property_readonly("gammas", [](const FalkModel& self) {
    std::vector<double> gammas;
    for (const LocalSvm& local : self.solution().models) gammas.push_back(local.gamma);
    return to_array(std::move(gammas));
  });
  py::class_<SelectedFalk>(module, "SelectedFalk")
      .def_readonly("best", &SelectedFalk::best)
      .def_readonly("scores", &SelectedFalk::scores)
      .def_property_readonly("model", [](const SelectedFalk& self) { return self.model; });
  def_fit(module, "fit_falk", &fit_falk);
  def_fit(module, "select_falk", &select_falk);
}

}  // namespace swarmsvm::bindings
