# Each agent's stores to one variable keep their order, so none's first store can be the last.
format: 1
title: Coherence of writes from a core, the GPU and the FPGA
variables: {x: {memory: uncached}}
threads:
  core0: [store x 1, store x 2]
  cu0: [store x 3, store x 4]
  fpga: [store x 5, store x 6]
final: [x]
forbidden: [{x: 1}, {x: 3}, {x: 5}]
