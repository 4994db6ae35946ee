# Each rung of the three ladders on an Arria 10 board: its time, its area and what it waits for. Run it with
# `triveni sweep`. docs/fpga-ladders.md discusses the results.
format: 1
title: Irregular kernels on the FPGA
system: de5a
set: {fpga.load_time: 0}
workload: {args: [$size, --rung, $rung]}
sweep:
  linked:
    workload.name: [bfs, spmv, crc]
    size: [16384, 4096, 1024]
  rung: [ndrange, single, unrolled, local, shift_register, constant, replicated, channels]
exclude:
  - {workload.name: bfs, rung: constant}
  - {workload.name: spmv, rung: local}
  - {workload.name: crc, rung: constant}
baseline: {rung: ndrange}
speedup_of: kernel_time_ns
columns:
  clock_hertz: kernels.clock_hertz
  alms: kernels.design.alms
  ram_blocks: kernels.design.ram_blocks
  dsps: kernels.design.dsps
  stall_load: fpga.stall.load
  stall_store: fpga.stall.store
  stall_dependence: fpga.stall.dependence
  stall_local_memory: fpga.stall.local_memory
  stall_channel: fpga.stall.channel_empty + fpga.stall.channel_full
