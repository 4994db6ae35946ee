format: 1
title: MSI
text:
  - >-
    MSI gives each line in each cache one of three *stable* states. `M`, modified, is the only copy, and may be
    written. `S`, shared, may be read. `I`, invalid, is no copy at all.
  - >-
    A cache that lacks the permission for an access asks the directory: `GetS` to read, `GetM` to write, or `Upgrade`
    to write a line that it has. The directory probes the other caches, reads memory, and answers when all have replied.
  - >-
    That takes time, which the line spends in a *transient* state. `IS_D` is on the way from I to S and waits for data.
    `SM_A` is on the way from S to M and waits for an acknowledgement.
bench: {protocol: msi, agents: [core0, core1], variables: [x]}
experiments:
  - title: A miss and a hit
    note: core0 reads x twice. Follow its line through the state diagram.
    steps: [core0 load x, expect core0 x is S, expect messages = 7, core0 load x, expect messages = 7]
    result: The miss takes 7 messages, and leaves the line in S. The hit takes none.
  - title: A writer among readers
    note: Three cores read x, and then core0 writes it.
    agents: [core0, core1, core2]
    steps:
      - core0 load x
      - core1 load x
      - core2 load x
      - core0 store x 1
      - expect core0 x is M
      - expect core1 x is I
      - expect core2 x is I
      - expect memory x = 0
    result: core0 is in M with x = 1, and the others are in I. Memory still holds 0.
  - title: Reading a modified line
    note: core1 reads what core0 has written. Where does the value come from?
    steps:
      - core0 store x 1
      - core1 load x
      - expect core1 read 1
      - expect core0 x is S
      - expect core1 x is S
      - expect memory x = 1
    result: core0 supplies the 1, and both end in S. Memory is updated too, since nobody writes back a line in S.
exercises:
  - question: How many messages does it take to evict a line in S? And one in M?
    answer: >-
      None for S, since memory has the same value. For M there are five: `PutM`, `PutAck`, `DirtyData`, and the write to
      memory with its answer.
    steps:
      - core0 load x
      - core0 evict x
      - expect messages = 7
      - core0 store x 1
      - expect messages = 14
      - core0 evict x
      - expect messages = 19
  - question: core0 stores 1, and then core1 stores 2. What does memory hold?
    answer: Still 0. The dirty line goes from one writer to the next, and memory is never written.
    steps: [core0 store x 1, core1 store x 2, expect memory x = 0, expect core1 x = 2, expect core0 x is I]
