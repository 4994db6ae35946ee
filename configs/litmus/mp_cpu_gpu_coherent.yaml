# As mp_cpu_gpu_narrow, but here only the L1 can be stale.
format: 1
title: Message passing from a core to a GPU whose L2 takes probes
coherent_gpu: true
variables: [data, flag]
threads:
  core0: [store data 1, store flag 1]
  cu0: [r0 = load flag device, acquire device, r1 = load data]
forbidden:
  - {r0: 1, r1: 0}
