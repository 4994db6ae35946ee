# A wavefront does not wait for its stores, and its L1 may have an old copy.
format: 1
title: Store buffering on compute units, unfenced
variables: [x, y]
threads:
  cu0: [store x 1, r0 = load y]
  cu1: [store y 1, r1 = load x]
allowed:
  - {r0: 0, r1: 0}
