triveni_test(fpga_device)
add_dependencies(fpga_device_test cli opencl triveni-compiler sdk_host)
