# A release waits for earlier loads too.
format: 1
title: Load buffering on compute units, at device scope
variables: [x, y]
threads:
  cu0: [r0 = load x, release device, store y 1]
  cu1: [r1 = load y, release device, store x 1]
forbidden:
  - {r0: 1, r1: 1}
