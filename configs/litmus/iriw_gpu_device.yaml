# All four loads see the L2, where the stores have one order.
format: 1
title: Independent reads of independent writes, at device scope
variables: [x, y]
threads:
  cu0: [store x 1]
  cu1: [store y 1]
  cu2: [r0 = load x device, acquire device, r1 = load y]
  cu3: [r2 = load y device, acquire device, r3 = load x]
forbidden:
  - {r0: 1, r1: 0, r2: 1, r3: 0}
