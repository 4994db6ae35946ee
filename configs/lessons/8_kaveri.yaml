format: 1
title: CPU and GPU on Kaveri
text:
  - >-
    Kaveri's CPU and GPU share the DRAM, but the GPU has two ways to it. *Garlic* goes straight to memory: it is fast,
    and probes nobody. *Onion* goes over a bridge to the directory, which probes the CPU's caches.
  - >-
    A page's memory type chooses the way. `cached` takes Garlic. `snooped` takes Onion, and may stay in the GPU's caches
    until a fence. `uncached` takes Onion for every access, as memory for atomics between the devices must.
  - Nothing ever probes the GPU's caches. The FPGA has no cache, and uses the same two ways.
bench: {protocol: kaveri, agents: [core0, cu0]}
experiments:
  - title: Garlic and Onion
    note: core0 writes x and y, which stay dirty in its cache. The GPU reads both.
    variables: {x: {memory: cached}, y: {memory: snooped}}
    steps: [core0 store x 1, core0 store y 1, cu0 load x, expect cu0 read 0, cu0 load y, expect cu0 read 1]
    result: Over Garlic the GPU reads a stale 0 from memory. Over Onion, core0 is probed and supplies the 1.
  - title: Back to the CPU
    note: The GPU writes x, and releases first to the device and then to the system.
    variables: [x]
    steps:
      - cu0 store x 7
      - cu0 release device
      - core0 load x
      - expect core0 read 0
      - cu0 release system
      - core0 load x
      - expect core0 read 7
    result: core0 reads 0 while the store lies in the L2. It reads 7 once the system's release has written that back.
  - title: One counter, three devices
    note: A core, a compute unit and the FPGA each add 1, all at once.
    agents: [core0, cu0, fpga]
    variables: {count: {memory: uncached}}
    steps: [start core0 add count 1, start cu0 add count 1, start fpga add count 1, settle, core0 load count,
            expect core0 read 3]
    result: The count is 3. The directory performs the devices' atomics, after taking the line from the core.
exercises:
  - question: The GPU has read a `snooped` x, and then core0 writes it. What must the GPU do to see that?
    answer: Acquire with the scope `system`. One for the `device` empties only the L1, and the L2 is just as stale.
    variables: [x]
    steps:
      - cu0 load x
      - core0 store x 1
      - cu0 acquire device
      - cu0 load x
      - expect cu0 read 0
      - cu0 acquire system
      - cu0 load x
      - expect cu0 read 1
  - question: What goes wrong if the counter of the third experiment is `snooped`?
    answer: The GPU adds in its L2, which no probe reaches. Its write-back then overwrites core0's addition.
    variables: [count]
    steps: [cu0 add count 1, core0 add count 1, cu0 release system, core0 load count, expect core0 read 1]
  - question: Suppose that the GPU's L2 took probes. Which release of the second experiment could go?
    answer: The one to the system. The L2 holds the line in M like any core, and supplies it.
    variables: [x]
    coherent_gpu: true
    steps: [cu0 store x 7, cu0 release device, expect l2 x is M, core0 load x, expect core0 read 7]
