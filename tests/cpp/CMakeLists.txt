find_package(GTest REQUIRED)
include(GoogleTest)

# The AVX-512 build's vector width on any CPU, so that its indexing is tested everywhere.
swarmsvm_compute_level(wide -DSWARMSVM_VECTOR_BYTES=64 -Wno-psabi)

add_executable(swarmsvm_tests compute_test.cpp naive_bayes_test.cpp optimize_test.cpp
                              search_test.cpp svm_test.cpp
                              twin_test.cpp neighbors_test.cpp linalg_test.cpp $<TARGET_OBJECTS:swarmsvm_wide>)
swarmsvm_configure(swarmsvm_tests)
target_include_directories(swarmsvm_tests PRIVATE ${PROJECT_SOURCE_DIR}/cpp/src)
target_link_libraries(swarmsvm_tests PRIVATE swarmsvm::swarmsvm GTest::gtest_main)
gtest_discover_tests(swarmsvm_tests)
