// What sim/lab/web writes. Numbers that stand for places, lines, states, rules, messages and frames are indices.

interface Variable { name: string; initial: number | string; memory?: string; beside?: string }

interface Script {
  title: string;
  note: string;
  protocol: string;
  compare: string;
  agents: string[];
  variables: Variable[];
  store_buffers: boolean;
  probe_filter: boolean;
  coherent_gpu: boolean;
  steps: string[];
}

interface State { name: string; doc: string; transient: boolean; access: 'none' | 'read' | 'write' | 'fenced' }
interface Rule { from: number; event: string; condition: string; actions: string; to: number; origin: string }
interface Table { name: string; states: State[]; rules: Rule[] }

interface Taken { place: number; line: number; rule: number }
interface Sentence { text: string; warns?: boolean; taken?: Taken }
interface AgentView { waits: string; buffer: string[]; read: number[]; drains: boolean }
interface Pending { message: number; choice: string; branch?: Trace }
type Cell = [state: number, values: string, remark: string];

interface Frame {
  step: number;
  headline: string;
  agent: string;
  move: string;
  delivered: number | null;
  story: Sentence[];
  faults: string[];
  cells: Cell[][];
  agents: AgentView[];
  pending: Pending[];
}

interface Message {
  name: string;
  from: number;
  to: number;
  line: number | null;
  has_data: boolean;
  values: string;
  sent: number;
}

interface Outcome { verdict: 'done' | 'skipped' | 'held' | 'failed'; found: string; last_frame: number }
interface Traffic { traffic: [string, number][]; totals: [string, number][] }

interface Trace extends Traffic {
  script: Script;
  places: {name: string; table: string}[];
  lines: {name: string; memory: string; variables: string[]}[];
  frames: Frame[];
  messages: Message[];
  outcomes: Outcome[];
}

interface Played {
  trace: Trace;
  tables: Record<string, Table>;
  other?: Traffic;
  file?: string;
  left_out?: number;
  inserted?: [first: number, last: number];
}

interface Experiment { script: Script; result: string; runs?: Record<string, Trace> }
interface Exercise { question: string; answer: string; experiment: Experiment | null }
interface Lesson { title: string; text: string[]; experiments: Experiment[]; exercises: Exercise[] }

interface Course {
  is_static: boolean;
  lessons: Lesson[];
  free_bench: Experiment | null;
  first: number;
  protocols: string[];
  tables: Record<string, Table>;
}

interface Point { x: number; y: number }
