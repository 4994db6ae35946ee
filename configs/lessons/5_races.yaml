format: 1
title: Directories and races
text:
  - >-
    Messages take time, so two caches can ask for a line at once. The directory settles it. It serves the request that
    arrives first, and makes the others wait until the winner sends `Unblock`.
  - >-
    The loser is probed while its own request is still open. That is why a table has so many transient states, and it
    is where tables go wrong.
  - When several messages are *in flight*, click one to make it arrive first.
bench: {protocol: msi, agents: [core0, core1], variables: [x]}
experiments:
  - title: Two writers
    note: Both cores ask to write. After move 2, try the other GetM.
    steps:
      - start core0 store x 1
      - start core1 store x 2
      - deliver GetM from core0
      - deliver GetM from core1
      - settle
      - expect core1 x is M
      - expect core1 x = 2
      - expect core0 x is I
    result: core0 wins the race, so core1 writes last, and x ends as 2.
  - title: An upgrade that loses
    note: Both cores have x in S, and both ask to write it. Follow core1's state.
    steps:
      - core0 load x
      - core1 load x
      - start core0 add x 1
      - start core1 add x 1
      - deliver Upgrade from core0
      - deliver Inv to core1
      - expect core1 x is IM_A
      - settle
      - expect core1 x = 2
    result: core1 loses its copy while it waits, and goes from SM_A to IM_A. It gets core0's data, so x ends as 2.
  - title: A probe meets a write-back
    note: core0 evicts its dirty line just as core1 asks for it.
    steps:
      - core0 store x 1
      - start core0 evict x
      - start core1 load x
      - deliver GetS
      - deliver FwdGetS
      - expect core0 x is II_A
      - settle
      - expect core1 read 1
    result: core0 answers the probe from MI_A, and has nothing left to write back. core1 reads 1.
  - title: A probe filter
    note: This directory lists who holds each line. Without the list, it probes every other cache on every miss.
    agents: [core0, core1, core2, core3]
    probe_filter: true
    steps: [core0 load x, core1 store x 1, expect FwdGetS messages = 0, expect Inv messages = 1]
    result: One probe is sent, to the one holder. Without the filter there would be six.
exercises:
  - question: In the first experiment, how can x end as 1?
    answer: core1's `GetM` must arrive first. The order of arrival at the directory is the order of the writes.
    steps:
      - start core0 store x 1
      - start core1 store x 2
      - deliver GetM from core1
      - settle
      - expect core0 x is M
      - expect core0 x = 1
  - question: A cache drops a line in S without a word. What does that cost a probe filter?
    answer: It goes on listing the cache, and probes it for nothing. That is safe, as a list that is too short is not.
    probe_filter: true
    steps: [core0 load x, core0 evict x, core1 store x 1, expect Inv messages = 1]
  - question: >-
      The protocol `faulty three` is right as long as one thing happens at a time. Find the race that breaks it. If you
      cannot, `triveni verify` will.
    answer: >-
      That of the third experiment. The cache puts the probe aside until its write-back is done, and the directory puts
      the write-back aside until the probe is answered. That is a deadlock.
    protocol: ../protocols/faulty/three.yaml
    steps: [core0 store x 1, start core0 evict x, start core1 load x, deliver GetS, settle, expect fault]
