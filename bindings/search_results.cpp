#include "convert.hpp"
#include "swarmsvm/search.hpp"

namespace swarmsvm::bindings {
namespace {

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

}  // namespace

void bind_search_results(py::module_& module) {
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

}  // namespace swarmsvm::bindings
