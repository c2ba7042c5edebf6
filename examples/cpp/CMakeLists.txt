cmake_minimum_required(VERSION 3.22)
project(swarmsvm_examples LANGUAGES CXX)

# Against an installed package or, with -DSWARMSVM_SOURCE=FOLDER, a copy of the source.
if(SWARMSVM_SOURCE)
  add_subdirectory(${SWARMSVM_SOURCE} swarmsvm)
else()
  find_package(swarmsvm 0.1 REQUIRED)
endif()

foreach(name tune predict)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE swarmsvm::swarmsvm)
endforeach()
