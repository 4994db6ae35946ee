# Whoever hears that the data was seen must see it too.
format: 1
title: Causality from a core through the GPU to the FPGA
variables: {data: 0, flag: {memory: uncached}, relay: {memory: uncached}}
threads:
  core0: [store data 1, store flag 1]
  cu0: [r0 = load flag system, fence system, store relay 1]
  fpga: [r1 = load relay, acquire system, r2 = load data]
forbidden:
  - {r0: 1, r1: 1, r2: 0}
