# Twice the compute units, fed by twice the memory channels. A streaming kernel needs only the second:
# take one away at a time, with --set gpu.compute_units=8 or --set memory.channels=2.
format: 1
system: kaveri
set:
  gpu: {compute_units: 16}
  memory: {channels: 4}
workload: {name: triad}
