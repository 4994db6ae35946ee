# A core's stores leave its buffer in order, and its loads are in order too.
format: 1
title: Message passing between cores
variables: [data, flag]
threads:
  core0: [store data 1, store flag 1]
  core1: [r0 = load flag, r1 = load data]
forbidden:
  - {r0: 1, r1: 0}
