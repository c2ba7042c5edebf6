find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)

pybind11_add_module(_core NO_EXTRAS module.cpp falk.cpp models.cpp naive_bayes.cpp search.cpp twin.cpp)
swarmsvm_configure(_core)
target_link_libraries(_core PRIVATE swarmsvm::swarmsvm)
# The bindings run no loops, and build in half the time this way.
target_compile_options(_core PRIVATE -O1)
install(TARGETS _core DESTINATION swarmsvm)
