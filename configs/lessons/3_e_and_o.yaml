format: 1
title: What E and O buy
text:
  - >-
    Most data is private: one core reads it and then writes it. MSI asks the directory twice for that. MESI adds `E`,
    exclusive. A reader that finds no other copy gets the line in E, and may later go to M without a word.
  - >-
    When a dirty line is read by another core, MESI must write it to memory. MOESI adds `O`, owned. The writer keeps the
    dirty line, supplies it to readers, and writes it back only when it is evicted.
  - Each experiment compares two protocols under *Traffic*. Change *Protocol* to step through the other one.
bench: {agents: [core0, core1], variables: [x]}
experiments:
  - title: Read, then write
    note: core0 has x to itself.
    protocol: mesi
    compare: msi
    steps: [core0 load x, expect core0 x is E, core0 store x 1, expect core0 x is M, expect messages = 7]
    result: MESI needs 7 messages and MSI 12. The step from E to M is silent.
  - title: Producer and consumer
    note: core0 writes x twice, and core1 reads each value.
    protocol: moesi
    compare: mesi
    steps:
      - core0 store x 1
      - core1 load x
      - core0 store x 2
      - core1 load x
      - expect core1 read 2
      - expect core0 x is O
      - expect write messages = 0
      - expect memory x = 0
    result: MOESI never writes memory, where MESI writes it twice. core0 ends in O, and memory still holds 0.
exercises:
  - question: Find a program for which MESI sends exactly as many messages as MSI.
    answer: Any in which no core writes a line that it alone has read. Let both cores read x before one writes it.
    protocol: mesi
    compare: msi
    steps: [core0 load x, core1 load x, core0 store x 1, expect messages = 19]
  - question: Lines in S are dropped silently. Why must a line in O not be?
    answer: Memory is stale, and the readers in S will not write the line back. The owner's eviction pays for the write.
    protocol: moesi
    steps: [core0 store x 1, core1 load x, expect memory x = 0, core0 evict x, expect memory x = 1, expect core1 x is S]
  - question: >-
      Copy `configs/protocols/msi.yaml` to `mine.yaml`, and add E yourself. Try it with
      `triveni lab --protocol mine.yaml --compare msi`, and check it with `triveni verify mine.yaml`.
    answer: >-
      It takes a message `DataE`, a state with permission to write, six rows for the cache, and one for the directory,
      guarded by `not dirty` and `not shared`. `configs/protocols/mesi.yaml` has them.
  - question: The protocol `faulty one` is MESI with one wrong row. Find a program of two operations that breaks it.
    answer: >-
      Two loads. The cache in E answers `FwdGetS` with `Ack`, which says that it has no copy, and yet stays in S. So the
      second reader gets E.
    protocol: ../protocols/faulty/one.yaml
    steps: [core0 load x, core1 load x, expect core0 x is S, expect core1 x is E, expect fault]
  - question: The protocol `faulty two` is MOESI with one wrong row. Make it lose a store.
    answer: It drops a line in O without writing it back. Once the readers have dropped theirs, the value is gone.
    protocol: ../protocols/faulty/two.yaml
    steps: [core0 store x 1, core1 load x, core0 evict x, core1 evict x, core1 load x, expect core1 read 0,
            expect fault]
