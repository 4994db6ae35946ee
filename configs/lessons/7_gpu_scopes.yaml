format: 1
title: GPU scopes
text:
  - >-
    A GPU's L1 caches take no probes. A store goes through to the L2, and copies in other L1s stay as they are. The
    program must say when it needs to see others' stores.
  - >-
    A `release` waits until the writer's earlier stores have arrived. An `acquire` drops the reader's copies. Each has a
    *scope*: `work_group` for wavefronts that share an L1, `device` for all compute units, and `system` for the CPU too.
    A load with the scope `device` goes past the L1.
  - "`cu0` and `cu1` are wavefronts on two compute units. `cu0.1` is a second one on `cu0`."
bench: {protocol: kaveri, agents: [cu0, cu1], variables: {data: {memory: cached}, flag: {memory: cached}}}
experiments:
  - title: No acquire
    note: cu0 writes data, releases, and sets a flag. cu1 has an old copy of the data.
    steps:
      - cu1 load data
      - cu0 store data 42
      - cu0 release device
      - cu0 store flag 1
      - cu1 load flag device
      - expect cu1 read 1
      - cu1 load data
      - expect cu1 read 0
    result: cu1 sees the flag, and still reads 0 from its L1.
  - title: No release
    note: Now cu1 acquires, but cu0 does not release. Its two stores go to different slices of the L2.
    steps:
      - start cu0 store data 42
      - start cu0 store flag 1
      - deliver write for flag
      - start cu1 load flag device
      - deliver read from cu1
      - deliver read from l2
      - deliver data from memory
      - deliver data to cu1
      - expect cu1 read 1
      - start cu1 acquire device
      - start cu1 load data
      - deliver read from cu1
      - deliver read from l2
      - deliver data from memory
      - deliver data to cu1
      - expect cu1 read 0
      - settle
    result: The flag overtakes the data, so cu1 reads 0 in spite of its acquire.
  - title: Release and acquire
    note: The first experiment, with an acquire after the flag.
    steps:
      - cu1 load data
      - start cu0 store data 42
      - cu0 release device
      - cu0 store flag 1
      - cu1 load flag device
      - expect cu1 read 1
      - cu1 acquire device
      - cu1 load data
      - expect cu1 read 42
    result: cu1 reads 42. The acquire cost it every line in its L1.
exercises:
  - question: Would the scope `work_group` do in the third experiment? And if the reader were `cu0.1`?
    answer: >-
      Not for cu1, since such an acquire drops nothing. It does for cu0.1, which reads from the L1 that the store has
      updated.
    agents: [cu0, cu0.1, cu1]
    steps:
      - cu0.1 load data
      - cu1 load data
      - cu0 store data 42
      - cu0 release work_group
      - cu0.1 acquire work_group
      - cu1 acquire work_group
      - cu0.1 load data
      - cu1 load data
      - expect cu0.1 read 42
      - expect cu1 read 0
  - question: Two compute units each add 1 to a counter, with no fence. Can an addition be lost?
    answer: No. The L2 performs every atomic, one after the other.
    variables: {count: {memory: cached}}
    steps: [start cu0 add count 1, start cu1 add count 1, settle, expect l2 count = 2]
