format: 1
title: Why coherence
text:
  - >-
    Each core keeps copies of memory in its own cache. While everybody only reads, the copies agree. As soon as one
    core writes, the other copies are wrong, and so is memory.
  - >-
    A *coherent* machine keeps two promises for every line. At any moment the line has a *single writer* or any number
    of readers, never both. And a read returns the *last value written*.
  - >-
    The first two experiments use a table whose directory never asks the other caches. The third runs the same program
    under MSI. A cache has a line in `I` if it has no copy, in `S` if it may read, and in `M` if it may write.
bench: {protocol: tables/no_probes.yaml, agents: [core0, core1], variables: [x]}
experiments:
  - title: A stale copy
    note: Both cores read x, and then core0 writes it. Watch core1's copy.
    steps: [core0 load x, core1 load x, core0 store x 1, core1 load x, expect core1 read 0, expect fault]
    result: core1 still reads 0 after core0 has stored 1. Both promises are broken.
  - title: A lost update
    note: Each core adds 1 to x, and then writes its line back.
    steps: [core0 add x 1, core1 add x 1, core0 evict x, core1 evict x, expect memory x = 1, expect fault]
    result: After two additions, memory holds 1. An atomic instruction is no help without coherence.
  - title: The cure
    note: The first program again. Before core0 may write, the directory takes core1's copy away.
    protocol: msi
    compare: tables/no_probes.yaml
    steps:
      - core0 load x
      - core1 load x
      - core0 store x 1
      - expect core1 x is I
      - core1 load x
      - expect core1 read 1
      - expect messages = 28
    result: core1 misses, and reads 1. Being right takes 28 messages, where being wrong took 13.
exercises:
  - question: Without probes, would core1 read 1 if it had never read x before core0's store?
    answer: No. Its miss goes to memory, and the 1 is only in core0's cache.
    steps: [core0 store x 1, core1 load x, expect core1 read 0, expect memory x = 0, expect fault]
  - question: Without probes, which evictions make core1 read 1 in the first experiment?
    answer: >-
      Both. core0 must write the line back, and core1 must drop its copy. A GPU's release and acquire do just this, as
      lesson 7 shows.
    steps:
      - core0 load x
      - core1 load x
      - core0 store x 1
      - core0 evict x
      - core1 evict x
      - core1 load x
      - expect core1 read 1
      - expect fault
