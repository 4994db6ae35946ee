-- The GPU's caches, which take no probes: vector L1s and a scalar cache above one L2, and a host that writes memory.
-- `triveni verify` fills the gaps between at signs from a protocol's tables; the rest mirrors models/memory/cache.cpp.
--
-- One word of one line, x, has one writer, which at some time goes from storing `old` to storing `new`. Three flags
-- say who must see `new` by then, under the rules of acquire and release.

const
  SCALAR: @caches@ - 1;      -- the places before it are vector L1s
  L2: @caches@;
  AT_ONCE: 2;                -- accesses and write-backs under way
  DEPTH: 2 * AT_ONCE;
  WHOLE_LINES: true;         -- whether a store may cover the line

type
  State: 0..@states@ - 1;
  Event: 0..@events@ - 1;
  Row: 0..@rows@;            -- 0 if none fits
  Place: 0..L2;
  Unit: 0..SCALAR;
  Value: enum {old, new};
  Access: enum {load_x, load_x_device, add_x, store_x, store_y, store_line};
  Fence: enum {no_fence, acquire_device, acquire_system, release_device, release_system};
  Slot: 0..DEPTH - 1;

  Bytes: record
    x: boolean;
    others: 0..2;            -- none, some or all of them
  end;

  Message: record
    event: Event;
    origin: Place;
    of_cache: boolean;       -- a fetch or a write-back, and no wavefront's access
    uncached: boolean;
    globally_coherent: boolean;
    bytes: Bytes;
    value: Value;            -- that it stores or, if it loads, the least that it may find
  end;

  Queue: record
    count: 0..DEPTH;
    at: array[Slot] of Message;
  end;

  Line: record
    place: Place;
    state: State;
    value: Value;
    dirty: Bytes;
    out: Queue;              -- to the next level
    waiting: Queue;
    fill: record travels: boolean; value: Value; end;
  end;

var
  cache: array[Place] of Line;
  memory: Value;
  is_uncached: boolean;
  host_writes: boolean;      -- otherwise unit 0 does
  newest: Value;
  seen: array[Unit] of boolean;
  seen_by_gpu: boolean;
  seen_by_all: boolean;
  under_way: 0..AT_ONCE + L2;
  fence: record kind: Fence; unit: Unit; has_second_cache: boolean; end;
  culprit: record state: State; event: Event; end;  -- set only beside an error

@declarations@

function IsTransient(state: State): boolean; begin return @is_transient@; end;
function IsAbsent(state: State): boolean; begin return @is_absent@; end;

function CompletesLine(var line: Line; message: Message): boolean;
begin
  return (message.bytes.x | message.bytes.others > 0) & (line.dirty.x | message.bytes.x)
         & (line.dirty.others = 2 | message.bytes.others = 2);
end;

function RowFor(var line: Line; event: Event; message: Message): Row;
begin
@lookup@
  return 0;
end;

function Plain(event: Event): Message;
var message: Message;
begin
  clear message;
  message.event := event;
  return message;
end;

procedure Push(var queue: Queue; message: Message);
begin
  if queue.count = DEPTH then error "crowded" end;
  queue.at[queue.count] := message;
  queue.count := queue.count + 1;
end;

procedure Pop(var queue: Queue; var message: Message);
begin
  message := queue.at[0];
  queue.count := queue.count - 1;
  for s: Slot do
    if s < queue.count then queue.at[s] := queue.at[s + 1] end;
  end;
  clear queue.at[queue.count];
end;

-- What the actions call

procedure Answer(message: Message; value: Value);
begin
  if message.of_cache & message.event = on_load then
    cache[message.origin].fill.travels := true;
    cache[message.origin].fill.value := value;
    return;
  end;
  under_way := under_way - 1;
  if message.of_cache then return end;
  if message.event != on_store then
    if message.value = new & value = old then error "stale" end;
    if value = new then seen[message.origin] := true end;
  elsif message.value = new then
    seen_by_gpu := true;
    if is_uncached then seen_by_all := true end;
  end;
end;

function OfCache(var line: Line; event: Event): Message;
var message: Message;
begin
  message := Plain(event);
  message.origin := line.place;
  message.of_cache := true;
  message.uncached := is_uncached;
  return message;
end;

procedure Fetch(var line: Line);
var message: Message;
begin
  message := OfCache(line, on_load);
  message.bytes.x := true;
  message.bytes.others := 2;
  Push(line.out, message);
end;

procedure WriteBack(var line: Line);
var message: Message;
begin
  if !line.dirty.x & line.dirty.others = 0 then return end;
  message := OfCache(line, on_store);
  message.bytes := line.dirty;
  if line.dirty.x then message.value := line.value end;
  clear line.dirty;
  under_way := under_way + 1;
  Push(line.out, message);
end;

procedure Write(var line: Line; message: Message);
begin
  if message.bytes.x then
    line.value := message.value;
    line.dirty.x := true;
  end;
  if message.bytes.others > line.dirty.others then line.dirty.others := message.bytes.others end;
end;

procedure Act(var line: Line; message: Message);
var row: Row; next: State;
begin
  row := RowFor(line, message.event, message);
  next := line.state;
  switch row
@each_row@
  else
    culprit.state := line.state;
    culprit.event := message.event;
    error "no row";
  end;
  line.state := next;
@actions@
  if IsAbsent(line.state) then
    line.value := old;
    clear line.dirty;
  end;
end;

-- What can happen

function IsQuiet(): boolean;
begin
  return under_way = 0 & forall p: Place do !IsTransient(cache[p].state) end;
end;

function MayBegin(): boolean; begin return under_way < AT_ONCE & fence.kind = no_fence; end;
function Acquires(kind: Fence): boolean; begin return kind = acquire_device | kind = acquire_system; end;

procedure Sweep(var line: Line);
begin
  if !IsAbsent(line.state) then Act(line, Plain(Acquires(fence.kind) ? on_acquire : on_release)) end;
end;

-- Atomics add nothing, so any unit may make them. Beside the host's stores they would be a race.
function MayMake(unit: Unit; access: Access): boolean;
begin
  if unit = SCALAR then return access = load_x end;
  if access = store_line & !WHOLE_LINES then return false end;
  if access = store_x | access = store_line then return unit = 0 & !host_writes end;
  return access != add_x | !host_writes;
end;

-- To rumur a row that is never taken would be a failure. So each is counted once at the start.
procedure CoverEveryRow();
begin
@cover_every_row@
end;

ruleset uncached: boolean; host: boolean do
  startstate "begin"
  begin
    clear cache;
    for p: Place do
      cache[p].place := p;
      cache[p].state := p = L2 ? write_back_absent : (p = SCALAR ? read_only_absent : write_through_absent);
    end;
    memory := old;
    is_uncached := uncached;
    host_writes := host;
    newest := old;
    clear seen;
    seen_by_gpu := false;
    seen_by_all := false;
    under_way := 0;
    clear fence;
    if !uncached & !host then CoverEveryRow() end;
  end;
end;

ruleset unit: Unit; access: Access; value: Value do
  -- Only a store of x has a choice of value.
  rule "start" MayBegin() & MayMake(unit, access)
               & (value = newest | (value = new & (access = store_x | access = store_line))) ==>
  var message: Message;
  begin
    message := Plain(access = add_x ? on_atomic : (access = load_x | access = load_x_device ? on_load : on_store));
    message.origin := unit;
    message.uncached := is_uncached;
    message.globally_coherent := access = load_x_device;
    message.bytes.x := access != store_y;
    message.bytes.others := access = store_line ? 2 : (access = store_y ? 1 : 0);
    if message.event != on_store then
      if seen[unit] | (access != load_x & seen_by_gpu) | (is_uncached & unit != SCALAR & seen_by_all) then
        message.value := new;
      end;
    elsif message.bytes.x & value = new then
      message.value := new;
      newest := new;
      seen[unit] := true;
    end;
    under_way := under_way + 1;
    Act(cache[unit], message);
  end;
end;

rule "host stores" host_writes & newest = old & fence.kind = no_fence ==>
begin
  newest := new;
  memory := new;
  seen_by_all := true;
end;

ruleset p: Place do alias line: cache[p] do
  rule "evict" MayBegin() & !IsAbsent(line.state) & !IsTransient(line.state) ==>
  begin
    Act(line, Plain(on_evict));
  end;

  rule "request" line.out.count > 0 ==>
  var message: Message;
  begin
    Pop(line.out, message);
    if p != L2 then
      Act(cache[L2], message);
    else
      if message.event = on_store & message.bytes.x then memory := message.value end;
      Answer(message, memory);
    end;
  end;

  rule "fill" line.fill.travels ==>
  var message: Message;
  var woken: Queue;
  begin
    message := Plain(on_fill);
    message.value := line.fill.value;
    clear line.fill;
    Act(line, message);
    woken := line.waiting;
    clear line.waiting;
    for s: Slot do
      if s < woken.count then Act(line, woken.at[s]) end;
    end;
  end;
end; end;

-- A cache holds a fence up until its misses are done, and holds all else up behind it. So here a fence runs alone.
-- An acquire goes from the L2 to the unit's own cache, and a release the other way.
ruleset unit: Unit; kind: Fence do
  rule "fence" kind != no_fence & fence.kind = no_fence & IsQuiet() ==>
  begin
    fence.kind := kind;
    fence.unit := unit;
    fence.has_second_cache := kind = acquire_system | kind = release_system;
    Sweep(cache[kind = acquire_system ? L2 : unit]);
  end;
end;

rule "fence goes on" fence.kind != no_fence & IsQuiet() ==>
begin
  if fence.has_second_cache then
    fence.has_second_cache := false;
    Sweep(cache[fence.kind = release_system ? L2 : fence.unit]);
  else
    if fence.kind = release_system & seen_by_gpu then seen_by_all := true end;
    if fence.kind = acquire_system & seen_by_all then seen_by_gpu := true end;
    if Acquires(fence.kind) & seen_by_gpu then seen[fence.unit] := true end;
    clear fence;
  end;
end;

-- What must hold

invariant "lost" seen_by_all -> memory = new;

liveness "livelock" IsQuiet();
