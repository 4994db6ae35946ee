file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(test_support STATIC ${sources})
target_link_libraries(test_support PUBLIC simulator GTest::gmock GTest::gtest_main)
target_compile_definitions(test_support PUBLIC TRIVENI_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
