file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(test_support STATIC ${sources})
# GoogleTest comes first because SystemC has a main() too, which would run no test.
target_link_libraries(test_support PUBLIC GTest::gmock GTest::gtest_main simulator compiler_client)
target_compile_definitions(test_support PUBLIC TRIVENI_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
