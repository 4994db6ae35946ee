# An ordinary OpenCL program, for the tests in tests/cli.
add_executable(subject subject.cpp)
set_target_properties(subject PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
target_compile_options(subject PRIVATE -O0)
target_link_libraries(subject PRIVATE workload_harness)
