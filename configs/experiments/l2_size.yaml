# How large should the GPU's L2 be, for time and for energy? See docs/studies/l2-size.md.
#   scripts/triveni sweep configs/experiments/l2_size.yaml
format: 1
title: The size of the GPU's L2
system: kaveri
sweep:
  workload:
    - {name: gather, args: [196608]}  # random reads from 768 KiB
    - {name: stencil, args: [448]}    # eight steps between two grids of 784 KiB
    - {name: triad, args: [524288]}   # 6 MiB, each byte used once
  gpu.l2.size: {from: 128 KiB, to: 8 MiB, times: 2}
baseline: 512 KiB
speedup_of: kernel_time_ns
columns:
  dram_bytes: kernels.memory.bytes_read + kernels.memory.bytes_written
  l2_hit_rate: gpu.l2.hits / gpu.l2.accesses
  kernel_energy_nj: kernels.energy.total_nj
plot: {x: gpu.l2.size, y: speedup}
