# No probe reaches the GPU's L2, which may keep old data through an acquire at device scope.
format: 1
title: Message passing from a core to the GPU, at too narrow a scope
variables: {data: 0, flag: {memory: uncached}}
threads:
  core0: [store data 1, store flag 1]
  cu0: [r0 = load flag device, acquire device, r1 = load data]
allowed:
  - {r0: 1, r1: 0}
