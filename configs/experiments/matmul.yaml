# The first thing to run: a 256 by 256 matrix product on the Kaveri GPU.
#   scripts/triveni run configs/experiments/matmul.yaml
format: 1
system: kaveri
workload: {name: matmul, args: [256]}
