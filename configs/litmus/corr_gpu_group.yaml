# The L1 keeps the accesses to one line in order.
format: 1
title: Coherence of two reads within a work-group
variables: [x]
threads:
  cu0: [store x 1]
  cu0.1: [r0 = load x, r1 = load x]
forbidden:
  - {r0: 1, r1: 0}
