# A store never passes an earlier load.
format: 1
title: Load buffering on cores
variables: [x, y]
threads:
  core0: [r0 = load x, store y 1]
  core1: [r1 = load y, store x 1]
forbidden:
  - {r0: 1, r1: 1}
