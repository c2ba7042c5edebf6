cmake_minimum_required(VERSION 3.22)
project(swarmsvm_sweep LANGUAGES CXX)

find_package(swarmsvm REQUIRED)
add_executable(sweep sweep.cpp)
target_link_libraries(sweep PRIVATE swarmsvm::swarmsvm)
