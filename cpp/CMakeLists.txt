file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
list(FILTER sources EXCLUDE REGEX "compute/level\\.cpp$")

add_library(swarmsvm ${sources})
add_library(swarmsvm::swarmsvm ALIAS swarmsvm)
swarmsvm_configure(swarmsvm)
set_target_properties(swarmsvm PROPERTIES VERSION ${PROJECT_VERSION}
                      SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
                      UNITY_BUILD ${SWARMSVM_UNITY} UNITY_BUILD_MODE GROUP)
foreach(source ${sources})
  cmake_path(GET source PARENT_PATH folder)
  cmake_path(GET folder FILENAME group)
  set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
endforeach()
target_include_directories(swarmsvm PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                                    PRIVATE src)
target_link_libraries(swarmsvm PRIVATE $<BUILD_INTERFACE:Eigen3::Eigen>)
# Eigen's layout changes with the vector flags. With a namespace of its own, ours is never merged
# with that of the program.
target_compile_definitions(swarmsvm PRIVATE EIGEN_DONT_PARALLELIZE Eigen=swarmsvm_eigen
                                            SWARMSVM_VERSION="${PROJECT_VERSION}")
target_precompile_headers(swarmsvm PRIVATE <Eigen/Core> <algorithm> <chrono> <functional> <map>
                                           <memory> <mutex> <span> <sstream> <thread> <variant>)
# NaN marks a gap, whatever flags a parent project has. The next two let comparisons become vector
# selects, and change no value. A parent without a build type still gets a fast library.
target_compile_options(swarmsvm PRIVATE -fno-fast-math -fno-trapping-math -fno-math-errno
                                        "$<$<CONFIG:>:-O3;-DNDEBUG>")

if(SWARMSVM_OPENMP)
  find_package(OpenMP COMPONENTS CXX)
endif()
if(SWARMSVM_OPENMP AND OpenMP_CXX_FOUND)
  target_link_libraries(swarmsvm PRIVATE OpenMP::OpenMP_CXX)
endif()

# Builds the compute layer for one instruction set. The linker keeps one copy of each inline
# function, which could be one that an old CPU cannot run. So each build has its own namespaces,
# Eigen's included, and is always optimised, which inlines what it uses of the standard library.
function(swarmsvm_compute_level level)
  set(target swarmsvm_${level})
  add_library(${target} OBJECT ${PROJECT_SOURCE_DIR}/cpp/src/compute/level.cpp)
  swarmsvm_configure(${target})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/cpp/src)
  target_link_libraries(${target} PRIVATE Eigen3::Eigen)
  target_compile_definitions(${target} PRIVATE SWARMSVM_LEVEL=${level} Eigen=Eigen_${level}
                                               EIGEN_DONT_PARALLELIZE EIGEN_NO_DEBUG)
  set(optimization -O3)
  if(SWARMSVM_SANITIZE)
    set(optimization -O1)
  endif()
  # On x86, GCC interleaves independent chains of instructions only when asked.
  target_compile_options(${target} PRIVATE ${optimization} -fno-fast-math -ffp-contract=off ${ARGN}
                         $<$<CXX_COMPILER_ID:GNU>:-fschedule-insns -fsched-pressure>)
endfunction()

swarmsvm_compute_level(baseline)
target_sources(swarmsvm PRIVATE $<TARGET_OBJECTS:swarmsvm_baseline>)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  swarmsvm_compute_level(avx2 -mavx2 -mfma)
  # GCC 12 warns about the deliberately undefined values in its own AVX-512 header.
  swarmsvm_compute_level(avx512 -mavx512f -mavx512dq -mavx512vl -mfma
                         $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized -Wno-uninitialized>)
  target_sources(swarmsvm PRIVATE $<TARGET_OBJECTS:swarmsvm_avx2> $<TARGET_OBJECTS:swarmsvm_avx512>)
  target_compile_definitions(swarmsvm PRIVATE SWARMSVM_X86_LEVELS)
endif()
