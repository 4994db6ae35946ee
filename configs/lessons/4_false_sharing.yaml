format: 1
title: False sharing
text:
  - >-
    A protocol knows lines of 64 bytes, not variables. If two cores write different variables in one line, each write
    takes the whole line from the other core. Nothing is shared, and the traffic is the same as if everything were.
  - >-
    The program stays correct, so only its speed gives this away. The cure is to pad or align the data, so that each
    writer has a line of its own.
bench: {protocol: mesi, agents: [core0, core1], variables: {x: 0, y: {beside: x}}}
experiments:
  - title: Two counters in one line
    note: core0 counts in x and core1 in y, three times each.
    steps:
      - core0 add x 1
      - core1 add y 1
      - core0 add x 1
      - core1 add y 1
      - core0 add x 1
      - core1 add y 1
      - expect messages = 42
    result: All six additions miss. They take 42 messages.
  - title: A line each
    note: The same program, with y moved to the next line.
    variables: [x, y]
    steps:
      - core0 add x 1
      - core1 add y 1
      - core0 add x 1
      - core1 add y 1
      - core0 add x 1
      - core1 add y 1
      - expect messages = 14
    result: Each core misses once. That takes 14 messages, however long the program goes on.
exercises:
  - question: Leave x and y in one line. Which order of the six additions is cheapest?
    answer: All of one core's, and then all of the other's. The line moves once, and 14 messages do.
    steps:
      - core0 add x 1
      - core0 add x 1
      - core0 add x 1
      - core1 add y 1
      - core1 add y 1
      - core1 add y 1
      - expect messages = 14
  - question: core1 only reads y, which never changes. Does it still suffer from core0's writes to x?
    answer: Yes. Each write invalidates its copy, and its next read misses. Keep constants away from counters.
    steps: [core1 load y, core0 store x 1, expect core1 y is I, core1 load y, expect GetS messages = 2]
  - question: Two compute units of the GPU write x and y in one line. Does the line go to and fro?
    answer: No. Stores go through to the L2, which has a dirty bit for each byte and merges them. Nobody is probed.
    protocol: kaveri
    agents: [cu0, cu1]
    steps: [cu0 store x 1, cu1 store y 2, expect l2 x = 1, expect l2 y = 2, expect messages = 4]
