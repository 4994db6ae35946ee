# The acquire empties the GPU's L2 as well as the L1.
format: 1
title: Message passing from a core to the GPU, at system scope
variables: {data: 0, flag: {memory: uncached}}
threads:
  core0: [store data 1, store flag 1]
  cu0: [r0 = load flag system, acquire system, r1 = load data]
forbidden:
  - {r0: 1, r1: 0}
