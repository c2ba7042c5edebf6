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

/// The generation as two flat arrays: values and bits.
py::tuple flatten(std::span<const Proposal> proposals) {
  std::vector<double> values;
  Mask bits;
  for (const auto& [point, cutoff] : proposals) {
    values.insert(values.end(), point.values.begin(), point.values.end());
    bits.insert(bits.end(), point.bits.begin(), point.bits.end());
  }
  return py::make_tuple(proposals.size(), to_array(std::move(values)), to_array(std::move(bits)));
}

void bind_optimizers(py::module_& module) {
  py::class_<Coordinate>(module, "Coordinate")
      .def(py::init<double, double, bool, bool, std::vector<double>>());
  py::class_<Bat>(module, "Bat")
      .def(py::init<std::size_t, double, double, double, double, double, bool>());
  py::class_<TabooBat>(module, "TabooBat").def(py::init<Bat, std::size_t, double, double>());
  py::class_<ParticleSwarm>(module, "ParticleSwarm")
      .def(py::init<std::size_t, double, double, double>());
  py::class_<QuantumSwarm>(module, "QuantumSwarm")
      .def(py::init<std::size_t, double, double, std::size_t>());
  py::class_<FishSwarm>(module, "FishSwarm")
      .def(py::init<std::size_t, double, double, std::size_t, double>());
  py::class_<Genetic>(module, "Genetic").def(py::init<std::size_t, double, double>());
  py::class_<RandomSearch>(module, "RandomSearch").def(py::init<std::size_t>());
  py::class_<GridSearch>(module, "GridSearch").def(py::init<std::size_t>());
  py::class_<Budget>(module, "Budget")
      .def(py::init<std::optional<std::size_t>, std::optional<double>,
                    std::optional<std::size_t>>());
  py::class_<Optimizer>(module, "Optimizer")
      .def(py::init([](const Method& method, std::vector<Coordinate> coordinates, std::size_t bits,
                       std::uint64_t seed) {
        return Optimizer::make(method, {.coordinates = std::move(coordinates), .bits = bits}, seed);
      }))
      .def("ask", [](Optimizer& self) { return flatten(self.ask()); })
      .def("tell", [](Optimizer& self, const Array<double>& losses) { self.tell(span_of(losses)); })
      .def_property_readonly("best_loss", &Optimizer::best_loss)
      .def_property_readonly("best",
                             [](const Optimizer& self) {
                               return flatten(self.best() ? std::vector<Proposal>{{*self.best()}}
                                                          : std::vector<Proposal>{});
                             })
      .def("minimize", [](Optimizer& self, const py::function& objective, const Budget& budget) {
        const auto score = [&](std::span<const Proposal> proposals) {
          return objective(flatten(proposals)).cast<std::vector<double>>();
        };
        Minimum minimum = minimize(score, self, budget);
        return py::make_tuple(minimum.evaluations, to_array(std::move(minimum.history)));
      });
}

/// Each field of the trials as one flat array.
py::dict tabulate(const SearchResult& result) {
  py::dict table;
  const auto add = [&]<class T>(const char* name, T /*element*/, auto append) {
    std::vector<T> column;
    for (const Trial& trial : result.trials) append(trial, column);
    table[name] = to_array(std::move(column));
  };
  const auto add_each = [&]<class T>(const char* name, std::vector<T> Trial::* member) {
    add(name, T{}, [=](const Trial& t, auto& out) {
      out.insert(out.end(), (t.*member).begin(), (t.*member).end());
    });
  };
  const auto add_one = [&](const char* name, auto member) {
    add(name, 0.0, [=](const Trial& t, auto& out) { out.push_back(t.*member); });
  };
  const auto add_folds = [&](const char* name, double FoldScore::* member) {
    add(name, 0.0, [=](const Trial& t, auto& out) {
      for (const FoldScore& fold : t.folds) out.push_back(fold.*member);
    });
  };
  add_each("values", &Trial::values);
  add_each("support", &Trial::support);
  add_one("mean_score", &Trial::mean_score);
  add_one("fitness", &Trial::fitness);
  add_one("abandoned", &Trial::abandoned);
  add_one("converged", &Trial::converged);
  add("failed", 0.0, [](const Trial& t, auto& out) {
    for (const FoldScore& fold : t.folds) out.push_back(fold.error.empty() ? 0 : 1);
  });
  add_folds("scores", &FoldScore::score);
  add_folds("fit_seconds", &FoldScore::fit_seconds);
  add_folds("score_seconds", &FoldScore::score_seconds);
  return table;
}

/// By name, trials by folds, with NaN where a fold has no score.
py::dict tabulate_other_scores(const SearchResult& result) {
  std::map<std::string, std::vector<double>> columns;
  const std::size_t folds = result.trials[0].folds.size();
  for (std::size_t cell = 0; cell < result.trials.size() * folds; ++cell) {
    for (const auto& [name, score] : result.trials[cell / folds].folds[cell % folds].other_scores) {
      columns.try_emplace(name, result.trials.size() * folds, FoldScore{}.score)
          .first->second[cell] = score;
    }
  }
  py::dict table;
  for (auto& [name, column] : columns) table[name.c_str()] = to_array(std::move(column));
  return table;
}

std::vector<std::string> list_errors(const SearchResult& result) {
  std::vector<std::string> errors;
  for (const Trial& trial : result.trials) {
    for (const FoldScore& fold : trial.folds) {
      if (!fold.error.empty()) errors.push_back(fold.error);
    }
  }
  return errors;
}

void bind_results(py::module_& module) {
  py::class_<FoldScore>(module, "FoldScore")
      .def(py::init<double, double, double, bool, std::string, std::map<std::string, double>>())
      .def_property_readonly("fields", [](const FoldScore& self) {
        return py::make_tuple(self.score, self.fit_seconds, self.score_seconds, self.converged,
                              self.error, self.other_scores);
      });
  py::class_<Candidate>(module, "Candidate")
      .def(py::init([](std::vector<double> values, const std::vector<std::string>& masks) {
        Candidate candidate{std::move(values), {}};
        for (const std::string& mask : masks)
          candidate.masks.emplace_back(mask.begin(), mask.end());
        return candidate;
      }))
      .def_readonly("values", &Candidate::values)
      .def_property_readonly("masks",
                             [](const Candidate& self) {
                               py::list masks;
                               for (const Mask& mask : self.masks)
                                 masks.append(py::bytes(std::string(mask.begin(), mask.end())));
                               return masks;
                             })
      .def("mask_of",
           [](const Candidate& self, std::size_t fold) { return to_array(self.mask_of(fold)); });
  py::class_<Trial>(module, "Trial")
      .def_readonly("values", &Trial::values)
      .def_readonly("support", &Trial::support)
      .def_readonly("mean_score", &Trial::mean_score)
      .def_readonly("fitness", &Trial::fitness);
  py::class_<Generation>(module, "Generation")
      .def_readonly("evaluations", &Generation::evaluations)
      .def_readonly("best_trial", &Generation::best_trial)
      .def_readonly("seconds", &Generation::seconds);
  py::class_<SearchResult>(module, "SearchResult")
      .def_readonly("best_trial", &SearchResult::best_trial)
      .def_readonly("history", &SearchResult::history)
      .def("tabulate", &tabulate)
      .def("other_scores", &tabulate_other_scores)
      .def("errors", &list_errors);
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
  bind_optimizers(module);
  bind_results(module);
  bind_settings(module);
  bind_searches(module);
}

}  // namespace swarmsvm::bindings
