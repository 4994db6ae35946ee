# The release waits until the data is written.
format: 1
title: Message passing from the FPGA to a core, fenced
variables: [data, flag]
threads:
  fpga: [store data 1, release system, store flag 1]
  core0: [r0 = load flag, r1 = load data]
forbidden:
  - {r0: 1, r1: 0}
