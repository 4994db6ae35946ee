# Which work-group and which GPU transpose a matrix of 128 by 128 with the least energy?
ConfigurationSpace:
  TuningParameters:
    - {Name: width, Type: int, Values: "[2, 4, 8, 16, 32, 64]"}
    - {Name: height, Type: int, Values: "[1, 2, 4, 8, 16, 32]"}
    - {Name: BY_OUTPUT, Type: int, Values: "[0, 1]"}
    - {Name: gpu.compute_units, Type: int, Values: "[1, 2, 4, 16]"}
    - {Name: gpu.clock, Type: string, Values: "['360 MHz', '720 MHz', '1440 MHz']"}
  Conditions:
    - {Parameters: [width, height], Expression: 16 <= width * height <= 256}

KernelSpecification:
  Language: OpenCL
  KernelName: transpose
  KernelFile: transpose.cl
  GlobalSize: {X: "128", Y: "128"}
  LocalSize: {X: width, Y: height}
  Arguments:
    - {Name: input, Type: int32, MemoryType: Vector, AccessType: ReadOnly, Size: 128**2, FillType: Generator, DataSource: i}
    - {Name: output, Type: int32, MemoryType: Vector, AccessType: WriteOnly, Size: 128**2}
    - {Name: side, Type: int32, MemoryType: Scalar, FillValue: 128}
  ReferenceArguments:
    - {Name: transposed, TargetName: output, FillType: Generator, DataSource: i % 128 * 128 + i // 128}

Triveni:
  format: 1
  objectives: [energy]
