# What do the CPU and the GPU cost each other in DRAM? See docs/studies/dram-interference.md.
#   scripts/triveni sweep configs/experiments/dram_interference.yaml
format: 1
title: CPU-GPU interference in DRAM
system: kaveri
workload:
  name: $kernel
  args: [$size]
  mix:
    cpu: {memory_trace: traces/stream.txt, port: cpu.l2.in, memory: snooped, repeat: forever}
sweep:
  gpu:
    cases:
      computes: {kernel: mandelbrot, size: 128}
      streams: {kernel: triad, size: 524288}
  cpu:
    cases:
      idle: {workload.mix.cpu.enabled: false}
      one miss at a time: {workload.mix.cpu.outstanding: 1}
      streams: {workload.mix.cpu.outstanding: 16}
  dram:
    cases:
      stock: {}
      first come: {memory.scheduler: fcfs}
      four channels: {memory.channels: 4}
      throttled GPU: {gpu.l2.outstanding_misses: 16}
baseline: {cpu: idle, dram: stock}
speedup_of: kernel_time_ns
columns:
  cpu_ns_per_line: kernel_time_ns / kernels.mix.cpu.reads
  cpu_gb_per_s: kernels.northbridge.bytes / kernel_time_ns
  gpu_gb_per_s: kernels.garlic.bytes / kernel_time_ns
  row_hit_rate: kernels.memory.row_hits / (kernels.memory.row_hits + kernels.memory.row_misses)
plot: {x: dram, y: cpu_ns_per_line}
