# A fence waits until the store buffer is empty.
format: 1
title: Store buffering on cores, fenced
variables: [x, y]
threads:
  core0: [store x 1, fence, r0 = load y]
  core1: [store y 1, fence, r1 = load x]
forbidden:
  - {r0: 0, r1: 0}
