format: 1
title: CPU ordering
text:
  - >-
    Coherence orders the accesses to one line. A *memory model* says how accesses to different lines are ordered.
  - >-
    An x86 core does not wait for a store. It puts it in a *store buffer*, and stores leave the buffer in order. A later
    load may go ahead of them, and reads from the buffer if its variable is there. This is *total store order*.
  - A `fence` waits until the buffer is empty, and so does an atomic.
bench: {protocol: moesi, agents: [core0, core1], variables: [x, y], store_buffers: true}
experiments:
  - title: Store buffering
    note: Each core sets its own flag, and then reads the other's. Can both read 0?
    steps:
      - start core0 store x 1
      - start core1 store y 1
      - core0 load y
      - core1 load x
      - expect core0 read 0
      - expect core1 read 0
      - settle
    result: Both read 0, which no interleaving of the four accesses allows. The caches were coherent throughout.
  - title: With fences
    note: The same program, with a fence between each store and load.
    steps:
      - start core0 store x 1
      - start core1 store y 1
      - core0 fence
      - core0 load y
      - core1 fence
      - core1 load x
      - expect core0 read 0
      - expect core1 read 1
    result: core0 reads 0, but core1 then reads 1. In any order, at least one sees the other's flag.
  - title: Message passing
    note: core0 writes data and then a flag. core1 reads them the other way round, and has an old copy of the data.
    variables: [data, flag]
    steps:
      - core1 load data
      - start core0 store data 42
      - start core0 store flag 1
      - finish core0
      - core1 load flag
      - expect core1 read 1
      - core1 load data
      - expect core1 read 42
    result: core1 sees the flag, and then reads 42. No fence is needed, since stores leave the buffer in order.
exercises:
  - question: Can core0 read its own store while core1 still reads the old value?
    answer: Yes. core0 reads from its store buffer, which nobody else can see.
    steps: [start core0 store x 1, core0 load x, core1 load x, expect core0 read 1, expect core1 read 0]
  - question: In the first experiment, is a fence in core0 alone enough?
    answer: No. core1's store can wait in its buffer while core1 loads, and then through all of core0's program.
    steps:
      - start core1 store y 1
      - core1 load x
      - start core0 store x 1
      - core0 fence
      - core0 load y
      - expect core0 read 0
      - expect core1 read 0
  - question: Run `triveni litmus sb_cpu`, which tries many orders of messages. How many outcomes does it find?
    answer: All four. Three come from interleavings of the two programs, and the fourth is that of the first experiment.
