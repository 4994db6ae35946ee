# A store becomes visible to all other cores at once, so the readers agree on the order.
format: 1
title: Independent reads of independent writes, on cores
variables: [x, y]
threads:
  core0: [store x 1]
  core1: [store y 1]
  core2: [r0 = load x, r1 = load y]
  core3: [r2 = load y, r3 = load x]
forbidden:
  - {r0: 1, r1: 0, r2: 1, r3: 0}
