# An ordinary OpenCL program, for the tests in tests/focus. It finds triveni_regions.h where users do.
pkg_check_modules(opencl_loader REQUIRED IMPORTED_TARGET OpenCL)

add_executable(phases phases.cpp)
set_target_properties(phases PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
target_compile_definitions(phases PRIVATE CL_TARGET_OPENCL_VERSION=120)
target_compile_options(phases PRIVATE -O0)
target_include_directories(phases PRIVATE ${PROJECT_BINARY_DIR}/include)
target_link_libraries(phases PRIVATE PkgConfig::opencl_loader)
