# Which device, code and hardware filter 4,096 samples fastest? docs/tuning.md explains the keys.
ConfigurationSpace:
  TuningParameters:
    - {Name: device, Type: string, Values: "['gpu', 'cpu', 'fpga']"}
    - {Name: group, Type: int, Values: "[2**i for i in range(4, 9)]"}
    - {Name: PER_ITEM, Type: int, Values: "[1, 2, 8]"}
    - {Name: STRIDED, Type: int, Values: "[0, 1]"}
    - {Name: UNROLL, Type: int, Values: "[1, 8]"}
    - {Name: gpu.compute_units, Type: int, Values: "[1, 2, 4, 8]"}
    - {Name: memory.channels, Type: int, Values: "[1, 2]"}
  Conditions:
    - {Parameters: [PER_ITEM, STRIDED], Expression: PER_ITEM > 1 or not STRIDED}
    - {Parameters: [device, gpu.compute_units], Expression: device == 'gpu' or gpu.compute_units == 1}

KernelSpecification:
  Language: OpenCL
  KernelName: filter
  KernelFile: filter.cl
  CompilerOptions: [-DTAPS=8]
  GlobalSize: {X: 4096 // PER_ITEM}
  LocalSize: {X: group}
  Arguments:
    - {Name: signal, Type: float, MemoryType: Vector, AccessType: ReadOnly, Size: 4096 + 8, FillType: Random}
    - {Name: weights, Type: float, MemoryType: Vector, AccessType: ReadOnly, Size: 8, FillType: Random}
    - {Name: output, Type: float, MemoryType: Vector, AccessType: WriteOnly, Size: 4096}

Budget:
  - {Type: ConfigurationFraction, BudgetValue: 0.1}

Triveni:
  format: 1
  objectives: [time]
  max_time: 10 ms
