# The GPU adds in its L2, which no probe reaches, so the core's sum can be lost.
format: 1
title: Atomic sums from a core and the GPU, on memory that the GPU caches
variables: [x]
threads:
  core0: [add x 1]
  cu0: [add x 2, release system]
final: [x]
allowed: [{x: 2}]
