# The release writes the data back from the GPU's L2.
format: 1
title: Message passing from the GPU to a core, at system scope
variables: {data: 0, flag: {memory: uncached}}
threads:
  cu0: [store data 1, release system, store flag 1]
  core0: [r0 = load flag, r1 = load data]
forbidden:
  - {r0: 1, r1: 0}
