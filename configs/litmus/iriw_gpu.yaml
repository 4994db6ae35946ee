# Each reader may have an old copy of a different variable.
format: 1
title: Independent reads of independent writes, on compute units
variables: [x, y]
threads:
  cu0: [store x 1]
  cu1: [store y 1]
  cu2: [r0 = load x, r1 = load y]
  cu3: [r2 = load y, r3 = load x]
allowed:
  - {r0: 1, r1: 0, r2: 1, r3: 0}
