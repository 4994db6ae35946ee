# A load may pass the core's own buffered store to another address.
format: 1
title: Store buffering on cores
variables: [x, y]
threads:
  core0: [store x 1, r0 = load y]
  core1: [store y 1, r1 = load x]
allowed:
  - {r0: 0, r1: 0}
