# Each store is in the L2 before the load asks there.
format: 1
title: Store buffering on compute units, at device scope
variables: [x, y]
threads:
  cu0: [store x 1, fence device, r0 = load y]
  cu1: [store y 1, fence device, r1 = load x]
forbidden:
  - {r0: 0, r1: 0}
