find_package(nlohmann_json REQUIRED)

triveni_test(mix nlohmann_json::nlohmann_json)
add_dependencies(mix_test product phases)

# The guide's code is compiled from the guide.
set(guide ${PROJECT_SOURCE_DIR}/docs/extending.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${guide})
file(READ ${guide} page)
set(code "")
while(page MATCHES "```cpp\n([^`]*)```(.*)")
  string(APPEND code "${CMAKE_MATCH_1}")
  set(page "${CMAKE_MATCH_2}")
endwhile()
file(GENERATE OUTPUT guide_code.cpp CONTENT "${code}")
target_sources(mix_test PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/guide_code.cpp)
target_compile_definitions(mix_test PRIVATE TRIVENI_GUIDE="${guide}")
