# Once a reader has seen a store, it never sees an older value.
format: 1
title: Coherence of two reads on a core
variables: [x]
threads:
  core0: [store x 1]
  core1: [r0 = load x, r1 = load x]
forbidden:
  - {r0: 1, r1: 0}
