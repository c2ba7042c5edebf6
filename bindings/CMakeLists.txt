find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
pybind11_add_module(_core NO_EXTRAS ${sources})
swarmsvm_configure(_core)
set_target_properties(_core PROPERTIES UNITY_BUILD ${SWARMSVM_UNITY} UNITY_BUILD_BATCH_SIZE 6)
target_link_libraries(_core PRIVATE swarmsvm::swarmsvm)
# The bindings run no loops, and build in half the time this way.
target_compile_options(_core PRIVATE -O1)
# Exports nothing of the library, so that another copy of it in the process cannot take its place.
target_link_options(_core PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:--exclude-libs,ALL>)
install(TARGETS _core DESTINATION swarmsvm COMPONENT python)
