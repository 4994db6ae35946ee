# Which is the better buy: more compute units, or more memory channels? See docs/studies/compute-units.md.
#   scripts/triveni sweep configs/experiments/compute_units_against_bandwidth.yaml
format: 1
title: Compute units against memory bandwidth
system: kaveri
sweep:
  workload:
    - {name: matmul, args: [256]}
    - {name: black_scholes, args: [131072]}
    - {name: triad, args: [524288]}
  memory.channels: [1, 2, 4]
  gpu.compute_units: [2, 4, 8, 16, 32]
baseline: {memory.channels: 2, gpu.compute_units: 8}
speedup_of: kernel_time_ns
columns:
  dram_gb_per_s: (kernels.memory.bytes_read + kernels.memory.bytes_written) / kernel_time_ns
  kernel_energy_nj: kernels.energy.total_nj
plot: {x: gpu.compute_units, y: speedup}
