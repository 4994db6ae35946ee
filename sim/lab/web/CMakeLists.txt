find_package(nlohmann_json REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(lab_web STATIC ${sources})
target_compile_options(lab_web PRIVATE -O1)
target_link_libraries(lab_web PUBLIC lab PRIVATE nlohmann_json::nlohmann_json)
# Boost.Beast is slow to compile, and needs none of the simulator's headers.
set_source_files_properties(server.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O0)
