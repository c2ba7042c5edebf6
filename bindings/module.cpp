#include <exception>
#include <filesystem>
#include <utility>

#include "convert.hpp"
#include "swarmsvm/errors.hpp"

PYBIND11_MODULE(_core, module) {
  module.doc() = "The C++ core. Private: use the swarmsvm package.";
  pybind11::register_local_exception_translator([](std::exception_ptr thrown) {
    try {
      std::rethrow_exception(std::move(thrown));
    } catch (const swarmsvm::OutOfMemory& error) {
      PyErr_SetString(PyExc_MemoryError, error.what());
    } catch (const std::bad_alloc&) {
      PyErr_SetString(PyExc_MemoryError,
                      "swarmsvm ran out of memory. Use fewer rows, features or threads.");
    } catch (const std::filesystem::filesystem_error& error) {
      errno = error.code().value();
      PyErr_SetFromErrnoWithFilename(PyExc_OSError, error.path1().c_str());
    }
  });
  module.attr("__version__") = swarmsvm::version();
  module.def(
      "available_threads", &swarmsvm::available_threads,
      "The cores that affinity, a container's quota, OMP_NUM_THREADS and threadpoolctl allow.");
  module.def("vector_levels", &swarmsvm::vector_levels,
             "The instruction sets that this build and CPU share, narrowest first.");
  module.def("vector_level", &swarmsvm::vector_level, "The instruction set in use.");
  module.def("set_vector_level", &swarmsvm::set_vector_level, pybind11::arg("name"),
             "Switch the instruction set for the whole process, while no other call runs.");
  using namespace swarmsvm::bindings;
  bind_svm(module);
  bind_preprocess(module);
  bind_optimize(module);
  bind_naive_bayes(module);
  bind_twin(module);
  bind_falk(module);
  bind_search_results(module);
  bind_search(module);
  bind_files(module);
  bind_text(module);
}
