#include "swarmsvm/text.hpp"

#include <algorithm>

#include "convert.hpp"
#include "swarmsvm/pipeline.hpp"

namespace swarmsvm::bindings {
namespace {

/// What `swarmsvm predict` writes. `names` are those of the pipeline's classes, in their order.
std::string predicted_lines(const Pipeline& pipeline, const DataView& x, const Texts& names,
                            bool with_probabilities, char separator, const Execution& execution) {
  if (pipeline.task() != SvmTask::classification) {
    std::vector<double> values = pipeline.scores(x, execution);
    if (pipeline.task() == SvmTask::one_class) {
      for (double& value : values) value = value > 0 ? 1 : -1;
    }
    return format_lines({}, {}, values, separator);
  }
  std::vector<Index> positions;
  std::vector<double> chances;
  if (with_probabilities) {
    chances = pipeline.probabilities(x, execution);
    for (auto row = chances.begin(); row != chances.end(); row += std::ssize(pipeline.classes())) {
      const auto best = std::max_element(row, row + std::ssize(pipeline.classes()));
      positions.push_back(static_cast<Index>(best - row));
    }
  } else {
    positions = pipeline.predict(x, execution);
    const std::vector<Index>& classes = pipeline.classes();
    for (Index& label : positions)
      label = static_cast<Index>(std::ranges::find(classes, label) - classes.begin());
  }
  return format_lines(names, positions, chances, separator);
}

}  // namespace

void bind_text(py::module_& module) {
  py::class_<LibsvmRows>(module, "LibsvmRows")
      .def(py::init([](std::string_view text, int threads) {
        return run_released(threads, [&](const Execution& e) { return parse_libsvm(text, e); });
      }))
      .def_readonly("lowest_index", &LibsvmRows::lowest_index)
      .def_readonly("highest_index", &LibsvmRows::highest_index)
      .def_readonly("labels", &LibsvmRows::labels)
      .def("renumber", &LibsvmRows::renumber)
      .def("to_arrays", [](const LibsvmRows& self) {
        return py::make_tuple(to_array(self.rows.values), to_array(self.rows.indices),
                              to_array(self.rows.row_starts));
      });
  // Rows of LIBSVM text stay in C++, so that the command need not import NumPy.
  module.def(
      "predicted_lines", [](const Pipeline& pipeline, const py::object& x, const Texts& names,
                            bool with_probabilities, char separator, int threads) {
        std::optional<Data> data;
        const DataView rows = py::isinstance<LibsvmRows>(x)
                                  ? x.cast<const LibsvmRows&>().rows.view(pipeline.inputs())
                                  : data.emplace(x).view();
        return py::bytes(run_released(threads, [&](const Execution& execution) {
          return predicted_lines(pipeline, rows, names, with_probabilities, separator, execution);
        }));
      });
}

}  // namespace swarmsvm::bindings
