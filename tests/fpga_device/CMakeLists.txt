triveni_test(fpga_device)
add_dependencies(fpga_device_test product sdk_host)
