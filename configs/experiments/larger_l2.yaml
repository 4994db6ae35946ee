# Random reads from a 768 KiB table, which fits this L2 but not the real chip's.
# Run it again with --set 'gpu.l2.size=512 KiB', and compare the hit rates and the kernel's time.
format: 1
system: kaveri
set: {gpu.l2.size: 1 MiB}
workload: {name: gather, args: [196608]}
