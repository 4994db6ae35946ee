# The flag is uncached and gets out, while the data stays in the GPU's L2.
format: 1
title: Message passing from the GPU to a core, at too narrow a scope
variables: {data: 0, flag: {memory: uncached}}
threads:
  cu0: [store data 1, release device, store flag 1]
  core0: [r0 = load flag, r1 = load data]
allowed:
  - {r0: 1, r1: 0}
