# A wavefront goes on without waiting for a load, so its store may get to the L2 first.
format: 1
title: Load buffering on compute units, unfenced
variables: [x, y]
threads:
  cu0: [r0 = load x, store y 1]
  cu1: [r1 = load y, store x 1]
allowed:
  - {r0: 1, r1: 1}
