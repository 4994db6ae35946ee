add_library(corrupt_reads MODULE corrupt_reads.cpp)
set_target_properties(corrupt_reads PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/lib)
target_compile_definitions(corrupt_reads PRIVATE CL_TARGET_OPENCL_VERSION=200)

triveni_test(workloads workload_harness)
set_target_properties(workloads_test PROPERTIES SOURCES "workloads_test.cpp;matrix_files_test.cpp")
target_compile_definitions(workloads_test PRIVATE CORRUPT_READS_LIBRARY="$<TARGET_FILE:corrupt_reads>")
add_dependencies(workloads_test corrupt_reads product)
