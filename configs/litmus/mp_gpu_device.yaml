# The release waits until the data is in the L2, and the acquire empties the reader's L1.
format: 1
title: Message passing between compute units, at device scope
variables: [data, flag]
threads:
  cu0: [store data 1, release device, store flag 1]
  cu1: [r0 = load flag device, acquire device, r1 = load data]
forbidden:
  - {r0: 1, r1: 0}
