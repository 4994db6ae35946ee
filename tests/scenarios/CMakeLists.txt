# An ordinary OpenCL program, for the tests in tests/driver.
pkg_check_modules(opencl_loader REQUIRED IMPORTED_TARGET OpenCL)

add_executable(scenarios scenarios.cpp)
set_target_properties(scenarios PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
target_compile_definitions(scenarios PRIVATE CL_TARGET_OPENCL_VERSION=120)
target_compile_options(scenarios PRIVATE -O0)
# clang's own OpenMP runtime would be one more package, so the scenario calls GCC's as GCC does.
target_link_libraries(scenarios PRIVATE PkgConfig::opencl_loader gomp)
