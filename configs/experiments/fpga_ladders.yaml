# Each rung of the three ladders on an Arria 10 board: its time, its area and what it waits for. Run it with
# `triveni sweep`. docs/fpga-ladders.md discusses the results.
format: 1
title: Irregular kernels on the FPGA
system: de5a
set: {fpga.load_time: 0}
sweep:
  ladder:
    cases:
      bfs: {workload: {name: bfs, args: [16384, --rung, $rung]}}
      spmv_short: {workload: {name: spmv, args: [4096, --rung, $rung]}}
      spmv_long: {workload: {name: spmv, args: [256, --row-length, 1024, --rung, $rung]}}
      crc: {workload: {name: crc, args: [1024, --rung, $rung]}}
  rung: [ndrange, single, unrolled, local, shift_register, constant, replicated, channels]
exclude:
  - {ladder: bfs, rung: constant}
  - {ladder: spmv_short, rung: local}
  - {ladder: spmv_long, rung: local}
  - {ladder: crc, rung: constant}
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
