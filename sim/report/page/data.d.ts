// The data that pages.cpp puts in a page. docs/running.md, docs/reports.md and docs/sweeps.md describe its sources.

declare const Chart: any;

type Numbers = Record<string, number>;

interface Area { alms: number; ram_blocks: number; dsps: number }

// Of a kernel's longest launch. It has an occupancy only on the GPU, and the other fields only on the FPGA.
interface Shape extends Area {
  work_groups: number;
  occupancy: { compute_units: number; wavefront_slots: number; wavefronts_that_fit: number; limited_by: string };
  clock_hertz: number;
  design: Area;
}

interface KernelDetails {
  cycles: number;
  overlaps: boolean;
  shape: Shape;
  counters: Numbers;
  shares: Numbers;
}

interface Kernel {
  name: string;
  device: string;
  workload: string;
  launches: number;
  estimated: number;
  untimed: number;
  time_ns: number;
  instructions: number;
  energy_nj: number;
  details?: KernelDetails;  // only of those that took longest
}

type DetailedKernel = Kernel & { details: KernelDetails };

interface Track {
  group: string;
  name: string;
  kind: 'kernel' | 'thread' | 'copy' | 'image' | 'region';
  start: number[];
  end: number[];
  busy: number[];
  label: number[];
  amount: number[];
  count: number[];
  exact: number[];
}

interface Instance { key: string; type: string; copies: number }

interface Machine {
  settings: Record<string, string>;
  problem: string;
  instances: Instance[];
  bindings: { from: string; socket: string; to: string }[];
  parameters: Record<string, { number: number; doc: string }>;
  counters: Record<string, { unit: string; doc: string }>;
}

interface StalledLine { file: string; line: number; source?: number; cycles: Numbers }

interface Profile {
  history: { times_ns: number[]; counters: Record<string, number[]> };
  traffic: { from: string; to: string; requests: number }[];
  stalls: { kernel: string; device: string; lines: StalledLine[] }[];
  sources: string[];
}

interface Energy { total_nj: number; components: Record<string, { dynamic_nj: number; static_nj: number }> }

interface Latency {
  count: number;
  mean_ns: number;
  p50_ns: number;
  p90_ns: number;
  p99_ns: number;
  max_ns: number;
  buckets: [number, number, number][];
}

interface Region {
  name: string;
  parent?: string;
  count: number;
  time_ns: number;
  launches: number;
  timing: string;
  energy?: Energy;
  counters: Numbers;
}

interface Estimate {
  error_ns: number;
  confidence: number;
  simulated_launches: number;
  estimated_launches: number;
  kernels: { name: string; error_ns: number }[];
}

interface TimedPart { timed_launches: number; remarks: string[] }

interface Statistics {
  mode: string;
  host_code?: string;
  time_ns: number;
  partial: boolean;
  reason?: string;
  counters: Numbers;
  latency?: Record<string, Latency>;
  regions?: Region[];
  workloads?: { name: string; start_ns: number; end_ns: number; time_ns: number; slowdown?: number }[];
  estimate?: Estimate;
  selection?: TimedPart;
}

interface Run {
  title: string;
  time_ns: number;
  counters: Numbers;
  energy: Energy | null;
  statistics: Statistics;
  profile: Profile | null;
  machine: Machine;
  kernels: Kernel[];
  cpu_shares: Numbers;
  labels: string[];
  tracks: Track[];
}

interface Axis { name: string; unit: string; values: { label: string; number: number | null }[] }

interface Point {
  values: (number | null)[];
  status: string;
  reason?: string;
  folder: string;
  baseline: number | null;
  metrics: (number | null)[];
}

interface Sweep {
  title: string;
  axes: Axis[];
  baseline: Record<string, string>;
  metrics: string[];
  speedup_of: string;
  plot?: { x?: string; y?: string };
  points: Point[];
}

// Something that a sweep's plot can have on an axis.
interface Quantity {
  name: string;
  axis: number;  // -1 for a metric
  of: (point: Point) => number | null;
  format: (value: number) => string;
  ticks?: number[];
  spans_decades?: boolean;
}
