# Which circuit and which load-store units give the least product of time and area on the FPGA?
ConfigurationSpace:
  TuningParameters:
    - {Name: LANES, Type: int, Values: "[1, 2, 4, 8, 16]"}
    - {Name: UNITS, Type: int, Values: "[1, 2, 4]"}
    - {Name: fpga.burst_lines, Type: int, Values: "[1, 4, 16]"}
    - {Name: fpga.read_ahead, Type: int, Values: "[2, 8, 64]"}
    - {Name: fpga.store_queue, Type: int, Values: "[4, 64]"}
    - {Name: memory.channels, Type: int, Values: "[1, 2]"}

KernelSpecification:
  Language: OpenCL
  KernelName: polynomial
  KernelFile: polynomial.cl
  GlobalSize: {X: "8192"}
  LocalSize: {X: "64"}
  Arguments:
    - {Name: input, Type: float, MemoryType: Vector, AccessType: ReadOnly, Size: 8192, FillType: Random}
    - {Name: output, Type: float, MemoryType: Vector, AccessType: WriteOnly, Size: 8192}

Triveni:
  format: 1
  device: fpga
  objectives: [time * area]
