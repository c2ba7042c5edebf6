// Arrays in and out, and calls that run without the GIL.
#pragma once

#include <pybind11/functional.h>
#include <pybind11/native_enum.h>
#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "swarmsvm/execution.hpp"
#include "swarmsvm/matrix.hpp"

namespace swarmsvm::bindings {

namespace py = pybind11;

void bind_falk(py::module_& module);
void bind_files(py::module_& module);
void bind_naive_bayes(py::module_& module);
void bind_optimize(py::module_& module);
void bind_preprocess(py::module_& module);
void bind_search(py::module_& module);
void bind_search_results(py::module_& module);
void bind_svm(py::module_& module);
void bind_text(py::module_& module);
void bind_twin(py::module_& module);

template <class T>
using Array = py::array_t<T, py::array::c_style | py::array::forcecast>;

using Texts = std::vector<std::string>;

inline MatrixView view_of(const Array<double>& x) {
  if (x.ndim() != 2) throw std::invalid_argument("X must have two dimensions.");
  return {x.data(), static_cast<std::size_t>(x.shape(0)), static_cast<std::size_t>(x.shape(1))};
}

template <class T>
std::span<const T> span_of(const Array<T>& values) {
  return {values.data(), static_cast<std::size_t>(values.size())};
}

template <class T>
std::span<const T> span_of(const std::optional<Array<T>>& values) {
  return values ? span_of(*values) : std::span<const T>();
}

/// The row starts, column indices, values and width of a CSR matrix.
using Sparse = std::tuple<Array<std::int64_t>, Array<Index>, Array<double>, std::size_t>;

/// A dense array or a Sparse tuple, converted and kept alive.
class Data {
 public:
  explicit Data(const py::object& x) {
    if (py::isinstance<py::tuple>(x)) {
      const auto& [starts, indices, values, columns] = sparse_.emplace(x.cast<Sparse>());
      view_ = SparseView{span_of(starts), span_of(indices), span_of(values), columns};
    } else {
      view_ = view_of(dense_.emplace(x));
    }
  }

  [[nodiscard]] const DataView& view() const { return view_; }

 private:
  std::optional<Sparse> sparse_;
  std::optional<Array<double>> dense_;
  DataView view_;
};

/// A flat array that takes the vector over.
template <class T>
py::array_t<T> to_array(std::vector<T> values) {
  auto owned = std::make_unique<std::vector<T>>(std::move(values));
  const py::capsule owner(owned.get(), [](void* p) { delete static_cast<std::vector<T>*>(p); });
  const std::vector<T>& kept = *owned.release();
  return py::array_t<T>(static_cast<py::ssize_t>(kept.size()), kept.data(), owner);
}

/// A flat, read-only array over memory that `owner` keeps alive.
template <class T>
py::array_t<T> borrow_array(std::span<const T> values, py::handle owner) {
  py::array_t<T> array(static_cast<py::ssize_t>(values.size()), values.data(), owner);
  array.attr("setflags")(py::arg("write") = false);
  return array;
}

/// Calls work(execution) with the GIL released, and lets Ctrl-C interrupt it.
template <class Work>
auto run_released(int threads, Work work) {
  const Execution execution{.threads = threads, .heartbeat = [] {
                              const py::gil_scoped_acquire gil;
                              if (PyErr_CheckSignals() != 0) throw py::error_already_set();
                            }};
  const py::gil_scoped_release released;
  return work(execution);
}

/// Binds a member of a model's solution as a read-only array.
template <class Model, class Solution, class T>
void def_array(py::class_<Model>& type, const char* name, std::vector<T> Solution::* member) {
  type.def_property_readonly(name, [member](const py::object& self) {
    return borrow_array<T>(self.cast<const Model&>().solution().*member, self);
  });
}

/// Binds a member of a model's solution as a value.
template <class Model, class Solution, class T>
void def_value(py::class_<Model>& type, const char* name, T Solution::* member) {
  type.def_property_readonly(name, [member](const Model& self) { return self.solution().*member; });
}

/// Binds a method that gives values for rows, as `name(x, threads)`.
template <class Model, class T>
void def_prediction(py::class_<Model>& type, const char* name,
                    std::vector<T> (Model::*method)(const DataView&, const Execution&) const) {
  type.def(name, [method](const Model& self, const py::object& x, int threads) {
    const Data data(x);
    return to_array(run_released(threads, [&](const Execution& execution) {
      return (self.*method)(data.view(), execution);
    }));
  });
}

/// Binds a supervised fit as `name(x, y, options, weights, threads)`.
template <class Result, class T, class Options>
void def_fit(py::module_& module, const char* name,
             Result (*fit)(const DataView&, std::span<const T>, const Options&,
                           std::span<const double>, const Execution&)) {
  module.def(name, [fit](const py::object& x, const Array<T>& y, const Options& options,
                         const std::optional<Array<double>>& weights, int threads) {
    const Data data(x);
    return run_released(threads, [&](const Execution& execution) {
      return fit(data.view(), span_of(y), options, span_of(weights), execution);
    });
  });
}

/// Pickles an object as the bytes of the core's own format, under every protocol.
template <class T>
void pickle_as_bytes(py::class_<T>& type) {
  type.def(py::init([](const py::bytes& bytes) { return T::from_bytes(std::string_view(bytes)); }))
      .def("to_bytes", [](const T& self) { return py::bytes(self.to_bytes()); })
      .def("__reduce__", [](const T& self) {
        return py::make_tuple(py::type::of<T>(), py::make_tuple(py::bytes(self.to_bytes())));
      });
}

}  // namespace swarmsvm::bindings
