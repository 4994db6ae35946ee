# Peak rates. clpeak measured 733 GFLOPS in fp32, 46 in fp64, 147 GIOPS and 27.2 GB/s on a real A10-7850K.
format: 1
system: kaveri
workload: {name: peak}
