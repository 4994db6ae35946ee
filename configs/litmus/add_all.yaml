# On uncached memory, the directory puts all atomics in one order.
format: 1
title: Atomic sums from a core, the GPU and the FPGA
variables: {x: {memory: uncached}}
threads:
  core0: [add x 1]
  cu0: [add x 2]
  fpga: [add x 4]
final: [x]
