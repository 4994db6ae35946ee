pkg_check_modules(opencl_loader REQUIRED IMPORTED_TARGET OpenCL)

triveni_test(online PkgConfig::opencl_loader)
target_compile_definitions(online_test PRIVATE CL_TARGET_OPENCL_VERSION=120)
target_include_directories(online_test PRIVATE ${PROJECT_BINARY_DIR}/include)  # where users find the library
add_dependencies(online_test product)
