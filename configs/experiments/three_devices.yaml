# The GPU, the CPU and the FPGA take tasks from one queue in shared memory, and the program prints each one's share.
format: 1
system: kaveri
workload: {name: three_devices}
