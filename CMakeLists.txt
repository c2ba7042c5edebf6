cmake_minimum_required(VERSION 3.22)
file(STRINGS pyproject.toml version_line REGEX "^version = ")
string(REGEX MATCH "[0-9.]+" version "${version_line}")
project(swarmsvm VERSION ${version} LANGUAGES CXX)

option(SWARMSVM_PYTHON "Build the Python extension" OFF)
option(SWARMSVM_TESTS "Build the C++ tests, which need GoogleTest" OFF)
option(SWARMSVM_WERROR "Treat compiler warnings as errors" OFF)
option(SWARMSVM_OPENMP "Use OpenMP if it is found" ON)
option(SWARMSVM_INSTALL "Install the library and its CMake package" ${PROJECT_IS_TOP_LEVEL})
option(SWARMSVM_UNITY "Compile each folder as one file: quicker once, slower after an edit" ON)
set(SWARMSVM_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

if(SWARMSVM_SANITIZE)
  # With assertions, and little optimisation: instrumented code is slow to optimise.
  set(CMAKE_CXX_FLAGS_RELEASE "-O1 -g1 -D_GLIBCXX_ASSERTIONS")
  add_compile_options(-fsanitize=${SWARMSVM_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${SWARMSVM_SANITIZE})
endif()

# A pip build finds Eigen in the cmeel-eigen package; any other uses the system's.
find_package(Eigen3 REQUIRED NO_MODULE PATH_SUFFIXES cmeel.prefix/share/eigen3/cmake)

function(swarmsvm_configure target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow -Wconversion
                                           $<$<BOOL:${SWARMSVM_WERROR}>:-Werror>)
endfunction()

# Both use what a shared library hides, or must not depend on one.
if(SWARMSVM_PYTHON OR SWARMSVM_TESTS)
  set(BUILD_SHARED_LIBS OFF)
endif()
add_subdirectory(cpp)
if(SWARMSVM_INSTALL)
  include(cmake/install.cmake)
endif()
if(SWARMSVM_PYTHON)
  add_subdirectory(bindings)
endif()
if(SWARMSVM_TESTS)
  enable_testing()
  add_subdirectory(tests/cpp)
endif()
