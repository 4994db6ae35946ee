# An L1 may be behind, but it does not go backwards, even between a load that passes it and one that does not.
format: 1
title: Coherence of two reads on a compute unit
variables: [x]
threads:
  cu0: [store x 1]
  cu1: [r0 = load x device, r1 = load x]
forbidden:
  - {r0: 1, r1: 0}
