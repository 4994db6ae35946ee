# What does each step from MSI to a coherent GPU buy, and for whom? See docs/studies/coherence.md.
#   scripts/triveni sweep configs/experiments/coherence_protocols.yaml
format: 1
title: Coherence protocols
sweep:
  work:
    cases:
      cores scan: {device: cpu, workload: {name: scan, args: [262144]}}
      host and GPU take turns: {workload: {name: ping_pong, args: [100]}}
      GPU reads the heap: {workload: {name: tree_search, args: [4096, system, --searches, 4096]}}
      GPU streams: {workload: {name: triad, args: [262144]}}
  protocol:
    cases:
      MSI: {directory.protocol: msi}
      MESI: {directory.protocol: mesi}
      MOESI: {}
      MOESI with fast supply: {cpu.l2.supply_latency: 40}
      probe filter: {system: probe_filter}
      coherent GPU: {system: coherent_gpu}
      regions: {system: region}
baseline: MOESI
speedup_of: kernel_time_ns
columns:
  requests: directory.requests
  probes: directory.probes
  supplies: cpu.l2.supplies
  bytes_read: memory.bytes_read
  bytes_written: memory.bytes_written
plot: {x: protocol, y: speedup}
