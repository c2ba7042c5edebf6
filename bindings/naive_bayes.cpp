#include "swarmsvm/naive_bayes.hpp"

#include "convert.hpp"

namespace swarmsvm::bindings {

void bind_naive_bayes(py::module_& module) {
  py::native_enum<Weighting>(module, "Weighting", "enum.Enum")
      .value("swarm", Weighting::swarm)
      .value("uniform", Weighting::uniform)
      .value("accuracy", Weighting::accuracy)
      .value("given", Weighting::given)
      .finalize();
  py::native_enum<WeightObjective>(module, "WeightObjective", "enum.Enum")
      .value("brier", WeightObjective::brier)
      .value("paper", WeightObjective::paper)
      .value("printed", WeightObjective::printed)
      .finalize();
  py::class_<WeightSearch>(module, "WeightSearch")
      .def(py::init<WeightObjective, Method, std::size_t, std::size_t, std::uint64_t>());
  py::class_<Smoothing>(module, "Smoothing").def(py::init<double, double>());
  py::class_<NaiveBayesOptions>(module, "NaiveBayesOptions")
      .def(py::init<std::vector<Index>, Smoothing, Weighting, std::vector<double>, WeightSearch>());

  using Weights = std::optional<Array<double>>;
  py::class_<NaiveBayesModel> model(module, "NaiveBayesModel");
  pickle_as_bytes(model);
  const auto def_scores = [&](const char* name, auto method) {
    model.def(name, [method](const NaiveBayesModel& self, const Array<double>& x, int threads) {
      return to_array(run_released(threads, [&, view = view_of(x)](const Execution& execution) {
        return (self.*method)(view, execution);
      }));
    });
  };
  def_scores("predict", &NaiveBayesModel::predict);
  def_scores("log_probabilities", &NaiveBayesModel::log_probabilities);
  model
      .def_property_readonly("weights",
                             [](const NaiveBayesModel& self) { return to_array(self.weights()); })
      .def_property_readonly(
          "class_totals",
          [](const NaiveBayesModel& self) { return to_array(self.counts().class_totals); })
      .def("updated", [](const NaiveBayesModel& self, const Array<double>& x,
                         const Array<Index>& labels, const Weights& weights, int threads) {
        return run_released(threads, [&, view = view_of(x)](const Execution& execution) {
          return self.updated(view, span_of(labels), span_of(weights), execution);
        });
      });
  module.def("fit_naive_bayes", [](const Array<double>& x, const Array<Index>& labels,
                                   std::size_t classes, const NaiveBayesOptions& options,
                                   const Weights& weights, int threads) {
    return run_released(threads, [&, view = view_of(x)](const Execution& execution) {
      return fit_naive_bayes(view, span_of(labels), classes, options, span_of(weights), execution);
    });
  });
}

}  // namespace swarmsvm::bindings
