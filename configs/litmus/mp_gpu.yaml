# The stores may pass each other, so may the loads, and the reader's L1 may have an old copy.
format: 1
title: Message passing between compute units, unfenced
variables: [data, flag]
threads:
  cu0: [store data 1, store flag 1]
  cu1: [r0 = load flag, r1 = load data]
allowed:
  - {r0: 1, r1: 0}
