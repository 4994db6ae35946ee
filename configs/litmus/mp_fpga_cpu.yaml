# The FPGA does not wait for its stores, and those to different lines may pass each other.
format: 1
title: Message passing from the FPGA to a core, unfenced
variables: [data, flag]
threads:
  fpga: [store data 1, store flag 1]
  core0: [r0 = load flag, r1 = load data]
allowed:
  - {r0: 1, r1: 0}
