# The fabric of kaveri shares its DRAM but probes no cache, so its kernels take only buffers and coarse-grained memory.
format: 1
extends: kaveri
device: fpga

instances:
  fpga: {attachment: non_coherent}
