find_package(OpenCL REQUIRED)

# Both are ordinary OpenCL programs, with the headers that triveni has for hosts.
add_executable(sdk_host sdk_host.cpp)
add_executable(fpga_api_test api_test.cpp)
target_link_libraries(fpga_api_test PRIVATE GTest::gmock GTest::gtest_main)
foreach(host sdk_host fpga_api_test)
  set_target_properties(${host} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  target_compile_options(${host} PRIVATE -O0 -Wno-deprecated-declarations)
  target_compile_definitions(${host} PRIVATE CL_TARGET_OPENCL_VERSION=300)
  target_include_directories(${host} PRIVATE ${PROJECT_SOURCE_DIR}/sim/opencl/include)
  target_link_libraries(${host} PRIVATE OpenCL::OpenCL)
endforeach()

set(triveni ${PROJECT_BINARY_DIR}/bin/triveni)
foreach(system kaveri non_coherent_fpga de5)
  add_test(NAME fpga_hosts.api.${system} COMMAND ${triveni} run ${system} --quiet --out ${system} --
                                                 $<TARGET_FILE:fpga_api_test>)
endforeach()
add_test(NAME fpga_hosts.api.functional COMMAND ${triveni} run --mode functional --quiet --out functional --
                                                $<TARGET_FILE:fpga_api_test> --gtest_filter=-*Timing*)
foreach(system coherent_gpu discrete region shared_cache)
  add_test(NAME fpga_hosts.sharing.${system} COMMAND ${triveni} run ${system} --quiet --out ${system} --
                                                     $<TARGET_FILE:fpga_api_test> --gtest_filter=Together.*)
endforeach()
