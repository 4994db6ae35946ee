# The GPU's fence writes its store back and drops its copies.
format: 1
title: Store buffering on a core and the GPU, at system scope
variables: [x, y]
threads:
  core0: [store x 1, fence, r0 = load y]
  cu0: [store y 1, fence system, r1 = load x]
forbidden:
  - {r0: 0, r1: 0}
