#include "swarmsvm/search.hpp"

#include "convert.hpp"

namespace swarmsvm::bindings {
namespace {

/// SearchData together with the arrays that it views.
struct OwnedData {
  std::optional<Data> x;
  std::optional<Array<Index>> labels;
  std::optional<Array<double>> targets;
  std::optional<Array<double>> fit_weights;
  std::optional<Array<double>> score_weights;
  SearchData data;
};

using Splits = std::vector<std::pair<Array<Index>, Array<Index>>>;

OwnedData own_data(const py::object& given, std::pair<std::size_t, std::size_t> shape,
                   const std::optional<Array<Index>>& labels,
                   const std::optional<Array<double>>& targets, const Splits& splits,
                   const std::optional<Array<double>>& fit_weights,
                   const std::optional<Array<double>>& score_weights, const Preprocessing& plan) {
  std::vector<Fold> folds;
  for (const auto& [train, test] : splits) {
    folds.push_back(
        {{train.data(), train.data() + train.size()}, {test.data(), test.data() + test.size()}});
  }
  const auto x = given.is_none() ? std::nullopt : std::optional(Data(given));
  return {x,
          labels,
          targets,
          fit_weights,
          score_weights,
          {x ? x->view() : MatrixView{nullptr, shape.first, shape.second}, span_of(labels),
           span_of(targets), std::move(folds), span_of(fit_weights), span_of(score_weights), plan}};
}

void bind_settings(py::module_& module) {
  py::native_enum<Selection>(module, "Selection", "enum.Enum")
      .value("none", Selection::none)
      .value("ranked", Selection::ranked)
      .value("free", Selection::free)
      .finalize();
  py::native_enum<Metric>(module, "Metric", "enum.Enum")
      .value("accuracy", Metric::accuracy)
      .value("f1_micro", Metric::accuracy)
      .value("balanced_accuracy", Metric::balanced_accuracy)
      .value("f1", Metric::f1)
      .value("f1_macro", Metric::f1_macro)
      .value("f1_weighted", Metric::f1_weighted)
      .value("roc_auc", Metric::roc_auc)
      .value("matthews_corrcoef", Metric::mcc)
      .value("r2", Metric::r2)
      .value("neg_mean_squared_error", Metric::negative_squared_error)
      .value("neg_mean_absolute_error", Metric::negative_absolute_error)
      .finalize();
  py::native_enum<SvmParameter>(module, "SvmParameter", "enum.Enum")
      .value("C", SvmParameter::c)
      .value("nu", SvmParameter::nu)
      .value("epsilon", SvmParameter::epsilon)
      .value("gamma", SvmParameter::gamma)
      .value("kernel", SvmParameter::kernel)
      .value("degree", SvmParameter::degree)
      .value("coef0", SvmParameter::coef0)
      .value("tol", SvmParameter::tolerance)
      .value("max_iter", SvmParameter::max_iterations)
      .value("shrinking", SvmParameter::shrinking)
      .value("class_weight", SvmParameter::class_weights)
      .value("break_ties", SvmParameter::break_ties)
      .value("all", SvmParameter::all)
      .finalize();
  py::class_<SvmAxis>(module, "SvmAxis").def(py::init<SvmParameter, std::vector<SvmOptions>>());
  py::class_<SvmSearch>(module, "SvmSearch")
      .def(py::init<SvmOptions, std::vector<SvmAxis>, Metric, Index, double>());
  py::native_enum<TwinParameter>(module, "TwinParameter", "enum.Enum")
      .value("C1", TwinParameter::c1)
      .value("C2", TwinParameter::c2)
      .value("ridge", TwinParameter::ridge)
      .value("gamma", TwinParameter::gamma)
      .value("kernel", TwinParameter::kernel)
      .value("degree", TwinParameter::degree)
      .value("coef0", TwinParameter::coef0)
      .value("loss", TwinParameter::loss)
      .value("n_basis", TwinParameter::basis_size)
      .value("n_directions", TwinParameter::directions)
      .value("geometric", TwinParameter::is_geometric)
      .value("tol", TwinParameter::tolerance)
      .value("class_weight", TwinParameter::class_weights)
      .value("all", TwinParameter::all)
      .finalize();
  py::class_<TwinAxis>(module, "TwinAxis").def(py::init<TwinParameter, std::vector<TwinOptions>>());
  py::class_<TwinSearch>(module, "TwinSearch")
      .def(py::init<TwinOptions, std::vector<TwinAxis>, Metric, Index, double>());
  py::native_enum<FalkParameter>(module, "FalkParameter", "enum.Enum")
      .value("C", FalkParameter::c)
      .value("nu", FalkParameter::nu)
      .value("gamma", FalkParameter::gamma)
      .value("gamma_quantile", FalkParameter::gamma_quantile)
      .value("balance", FalkParameter::balance)
      .value("n_neighbors", FalkParameter::neighbors)
      .value("route", FalkParameter::route)
      .value("kernel", FalkParameter::kernel)
      .value("degree", FalkParameter::degree)
      .value("coef0", FalkParameter::coef0)
      .value("all", FalkParameter::all)
      .finalize();
  py::class_<FalkAxis>(module, "FalkAxis").def(py::init<FalkParameter, std::vector<FalkOptions>>());
  py::class_<FalkSearch>(module, "FalkSearch")
      .def(py::init<FalkOptions, std::vector<FalkAxis>, Metric, Index, double>());
  py::class_<NaiveBayesSearch>(module, "NaiveBayesSearch")
      .def(py::init<NaiveBayesOptions, Metric, Index>());
  py::class_<OwnedData>(module, "SearchData")
      .def(py::init(&own_data))
      .def("set_other_metrics",
           [](OwnedData& self, std::map<std::string, Metric> metrics) {
             self.data.other_metrics = std::move(metrics);
           })
      .def("set_scorer",
           [](OwnedData& self,
              const std::function<FoldScore(std::size_t, py::array, py::array)>& scorer) {
             self.data.scorer = [scorer](std::size_t fold, std::span<const Index> labels,
                                         std::span<const double> values) {
               const py::gil_scoped_acquire gil;
               return scorer(fold, to_array(std::vector(labels.begin(), labels.end())),
                             to_array(std::vector(values.begin(), values.end())));
             };
           });
  using Callback = std::function<bool(std::size_t, Generation, Trial)>;
  py::class_<SearchOptions>(module, "SearchOptions")
      .def(py::init<>())
      .def_readwrite("coordinates", &SearchOptions::coordinates)
      .def_readwrite("start", &SearchOptions::start)
      .def_readwrite("inverse_to_features", &SearchOptions::inverse_to_features)
      .def_readwrite("method", &SearchOptions::method)
      .def_readwrite("budget", &SearchOptions::budget)
      .def_readwrite("selection", &SearchOptions::selection)
      .def_readwrite("feature_penalty", &SearchOptions::feature_penalty)
      .def_readwrite("max_features", &SearchOptions::max_features)
      .def_readwrite("seed", &SearchOptions::seed)
      .def_readwrite("error_score", &SearchOptions::error_score)
      .def_readwrite("abandons", &SearchOptions::abandons)
      .def_readwrite("progress", &SearchOptions::progress)
      .def("set_callback", [](SearchOptions& self, const Callback& callback) {
        self.callback = [callback](const SearchResult& result) {
          return callback(result.history.size(), result.history.back(),
                          result.trials[result.best_trial]);
        };
      });
}

void bind_searches(py::module_& module) {
  py::class_<Request>(module, "Request")
      .def(
          py::init<std::vector<Candidate>, std::vector<double>, std::vector<Index>, bool, double>())
      .def_readonly("candidates", &Request::candidates)
      .def_readonly("needed_means", &Request::needed_means)
      .def_readonly("fold_order", &Request::fold_order)
      .def_readonly("is_exhaustive", &Request::is_exhaustive)
      .def_readonly("seconds", &Request::seconds);
  py::class_<Search>(module, "Search")
      .def(py::init([](const OwnedData& owned, Search::Model model, SearchOptions options) {
             return std::make_unique<Search>(owned.data, std::move(model), std::move(options));
           }),
           py::keep_alive<1, 2>())
      .def("groups", &Search::groups)
      .def("evaluate",
           [](Search& self, const Request& request, int threads) {
             return run_released(threads, [&](const Execution& execution) {
               return self.evaluate(request, execution);
             });
           })
      .def("run", [](Search& self, const Search::Relay& relay, int threads) {
        return run_released(threads,
                            [&](const Execution& execution) { return self.run(relay, execution); });
      });
}

}  // namespace

void bind_search(py::module_& module) {
  bind_settings(module);
  bind_searches(module);
}

}  // namespace swarmsvm::bindings
