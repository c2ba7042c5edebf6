#include "swarmsvm/optimize.hpp"

#include "convert.hpp"

namespace swarmsvm::bindings {
namespace {

/// The generation as two flat arrays: values and bits.
py::tuple flatten(std::span<const Proposal> proposals) {
  std::vector<double> values;
  std::vector<std::uint8_t> bits;
  for (const auto& [point, cutoff] : proposals) {
    values.insert(values.end(), point.values.begin(), point.values.end());
    bits.insert(bits.end(), point.bits.begin(), point.bits.end());
  }
  return py::make_tuple(proposals.size(), to_array(std::move(values)), to_array(std::move(bits)));
}

}  // namespace

void bind_optimize(py::module_& module) {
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

}  // namespace swarmsvm::bindings
