#include "swarmsvm/svm.hpp"

#include "convert.hpp"

namespace swarmsvm::bindings {
namespace {

void bind_options(py::module_& module) {
  py::native_enum<KernelType>(module, "KernelType", "enum.Enum")
      .value("linear", KernelType::linear)
      .value("poly", KernelType::polynomial)
      .value("rbf", KernelType::rbf)
      .value("sigmoid", KernelType::sigmoid)
      .value("precomputed", KernelType::precomputed)
      .finalize();
  py::native_enum<GammaRule>(module, "GammaRule", "enum.Enum")
      .value("scale", GammaRule::scale)
      .value("auto", GammaRule::automatic)
      .value("given", GammaRule::given)
      .finalize();
  py::native_enum<Termination>(module, "Termination", "enum.Enum")
      .value("converged", Termination::converged)
      .value("iteration_limit", Termination::iteration_limit)
      .value("stalled", Termination::stalled)
      .finalize();
  py::class_<Kernel>(module, "Kernel").def(py::init<KernelType, GammaRule, double, int, double>());
  py::class_<SvmOptions>(module, "SvmOptions")
      .def(py::init<>())
      .def_readwrite("kernel", &SvmOptions::kernel)
      .def_readwrite("c", &SvmOptions::c)
      .def_readwrite("nu", &SvmOptions::nu)
      .def_readwrite("epsilon", &SvmOptions::epsilon)
      .def_readwrite("tolerance", &SvmOptions::tolerance)
      .def_readwrite("max_iterations", &SvmOptions::max_iterations)
      .def_readwrite("shrinking", &SvmOptions::shrinking)
      .def_readwrite("cache_megabytes", &SvmOptions::cache_megabytes)
      .def_readwrite("class_weights", &SvmOptions::class_weights)
      .def_readwrite("balance_classes", &SvmOptions::balance_classes)
      .def_readwrite("probability", &SvmOptions::probability)
      .def_readwrite("seed", &SvmOptions::seed)
      .def_readwrite("break_ties", &SvmOptions::break_ties);
}

void bind_svm_model(py::module_& module) {
  py::class_<SvmModel> model(module, "SvmModel");
  pickle_as_bytes(model);
  def_array(model, "classes", &SvmSolution::classes);
  def_array(model, "class_weights", &SvmSolution::class_weights);
  def_array(model, "support", &SvmSolution::support);
  def_array(model, "support_per_class", &SvmSolution::support_per_class);
  def_array(model, "support_vectors", &SvmSolution::support_vectors);
  def_array(model, "support_row_starts", &SvmSolution::support_row_starts);
  def_array(model, "support_indices", &SvmSolution::support_indices);
  def_array(model, "coefficients", &SvmSolution::coefficients);
  def_array(model, "intercepts", &SvmSolution::intercepts);
  def_array(model, "sigmoid_slopes", &SvmSolution::sigmoid_slopes);
  def_array(model, "sigmoid_offsets", &SvmSolution::sigmoid_offsets);
  def_array(model, "iterations", &SvmSolution::iterations);
  def_value(model, "termination", &SvmSolution::termination);
  def_prediction(model, "decision_values", &SvmModel::decision_values);
  def_prediction(model, "class_scores", &SvmModel::class_scores);
  def_prediction(model, "probabilities", &SvmModel::probabilities);
  model
      .def_property_readonly("gamma",
                             [](const SvmModel& self) { return self.solution().kernel.gamma; })
      .def("linear_weights",
           [](const SvmModel& self, std::size_t machine) {
             return to_array(self.linear_weights(machine));
           })
      .def("predict", [](const SvmModel& self, const py::object& x, bool break_ties, int threads) {
        const Data data(x);
        return to_array(run_released(threads, [&](const Execution& execution) {
          return self.predict(data.view(), break_ties, execution);
        }));
      });
}

void bind_fits(py::module_& module) {
  using Weights = std::optional<Array<double>>;
  def_fit(module, "fit_svc", &fit_svc);
  def_fit(module, "fit_svr", &fit_svr);
  module.def("fit_one_class", [](const py::object& x, const SvmOptions& options,
                                 const Weights& weights, int threads) {
    const Data data(x);
    return run_released(threads, [&](const Execution& execution) {
      return fit_one_class(data.view(), options, span_of(weights), execution);
    });
  });
}

}  // namespace

void bind_svm(py::module_& module) {
  bind_options(module);
  bind_svm_model(module);
  bind_fits(module);
}

}  // namespace swarmsvm::bindings
