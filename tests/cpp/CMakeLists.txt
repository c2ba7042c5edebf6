find_package(GTest REQUIRED)
include(GoogleTest)

# The AVX-512 build's vector width on any CPU, so that its indexing is tested everywhere.
swarmsvm_compute_level(wide -DSWARMSVM_VECTOR_BYTES=64 -Wno-psabi)

file(GLOB tests CONFIGURE_DEPENDS *_test.cpp)
add_executable(swarmsvm_tests ${tests} $<TARGET_OBJECTS:swarmsvm_wide>)
set_target_properties(swarmsvm_tests PROPERTIES UNITY_BUILD ${SWARMSVM_UNITY} UNITY_BUILD_BATCH_SIZE 5)
target_link_libraries(swarmsvm_tests PRIVATE GTest::gtest_main)
target_compile_options(swarmsvm_tests PRIVATE -O1)
gtest_discover_tests(swarmsvm_tests DISCOVERY_MODE PRE_TEST)

# It needs Clang, and a library that was built with -fsanitize=fuzzer-no-link.
add_executable(swarmsvm_fuzz EXCLUDE_FROM_ALL fuzz_loader.cpp)
target_link_options(swarmsvm_fuzz PRIVATE -fsanitize=fuzzer)

foreach(target swarmsvm_tests swarmsvm_fuzz)
  swarmsvm_configure(${target})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/cpp/src)
  target_link_libraries(${target} PRIVATE swarmsvm::swarmsvm)
endforeach()
