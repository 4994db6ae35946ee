# An ordinary OpenCL program, for tests/sharing.
add_executable(sharer sharer.cpp)
set_target_properties(sharer PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin UNITY_BUILD OFF)
target_compile_options(sharer PRIVATE -O1 -g)
target_link_libraries(sharer PRIVATE workload_harness)
