-- Caches, a directory and a bridge that share one line. `triveni verify` fills the gaps between at signs from a
-- protocol's tables; the rest mirrors the controllers in models/memory.
--
-- No table can look at a value, so a copy of the line is only fresh or stale. A store changes part of the line, so it
-- needs a fresh copy as much as a load does.

const
  CACHES: @caches@;
  DEPTH: 3;                  -- messages on a link
  REGIONS: @regions@;
  MAY_FILTER: @may_filter@;  -- whether the directory is also tried with a probe filter
  memory_read: @events@;
  memory_write: memory_read + 1;

type
  State: 0..@states@ - 1;
  Event: 0..memory_write;
  Row: 0..@rows@;            -- 0 if none fits
  Class: enum {request, probe, response};
  Access: enum {none, load, store, atomic};
  Cache: scalarset(CACHES);
  Slot: 0..DEPTH - 1;

  Message: record
    event: Event;
    fresh: boolean;
    region: boolean;         -- to the directory: "I have lines of the region"; from it: "the region is yours"
  end;

  Link: record
    count: 0..DEPTH;
    at: array[Slot] of Message;
  end;

  -- What one controller has of the line.
  Line: record
    state: State;
    access: Access;          -- that is yet to be performed
    fresh: boolean;

    -- A cache or the bridge.
    up: Link;                -- to the directory
    down: Link;
    evicted: boolean;
    reads_memory: boolean;
    owns_region: boolean;
    disturbed: boolean;      -- the region was given up since the miss began
    -- What the directory knows of it.
    is_requester: boolean;
    is_holder: boolean;
    is_probed: boolean;

    -- The directory.
    known: boolean;          -- it has a copy, which the one from memory does not replace
    dirty: boolean;
    answered: boolean;       -- something that `ready` waits for has just come
    grants_region: boolean;
  end;

var
  cache: array[Cache] of Line;
  bridge: Line;
  directory: Line;
  to_memory: Link;           -- from the directory
  memory_is_fresh: boolean;
  has_filter: boolean;
  culprit: record state: State; event: Event; access: Access; end;  -- set only beside an error

@declarations@

function IsTransient(state: State): boolean; begin return @is_transient@; end;
function MayRead(state: State): boolean; begin return @may_read@; end;
function MayWrite(state: State): boolean; begin return @may_write@; end;
function HasData(event: Event): boolean; begin return @has_data@; end;
function ClassOf(event: Event): Class; begin return (@is_request@) ? request : ((@is_probe@) ? probe : response); end;
function InOrder(class: Class): boolean; begin return @in_order@; end;

function Waits(row: Row): boolean;
begin
@waits@
  return false;
end;

function Shared(): boolean;
begin
  return exists c: Cache do cache[c].is_holder & !cache[c].is_requester end;
end;

function RowFor(var line: Line; event: Event): Row;
begin
@lookup@
  return 0;
end;

-- Links

function Plain(event: Event): Message;
var message: Message;
begin
  clear message;
  message.event := event;
  return message;
end;

-- Classes pass each other freely, so keeping them sorted saves states and loses nothing.
procedure Push(var link: Link; message: Message);
var slot: 0..DEPTH;
begin
  if link.count = DEPTH then error "crowded" end;
  slot := link.count;
  while slot > 0 & ClassOf(message.event) = response & ClassOf(link.at[slot - 1].event) != response do
    link.at[slot] := link.at[slot - 1];
    slot := slot - 1;
  end;
  link.at[slot] := message;
  link.count := link.count + 1;
end;

procedure Take(var link: Link; slot: Slot; var message: Message);
begin
  message := link.at[slot];
  link.count := link.count - 1;
  for s: Slot do
    if s >= slot & s < link.count then link.at[s] := link.at[s + 1] end;
  end;
  clear link.at[link.count];
end;

-- A message that would have to wait stays on its link.
function CanArrive(var link: Link; slot: Slot; var receiver: Line): boolean;
var class: Class;
begin
  if slot >= link.count then return false end;
  class := ClassOf(link.at[slot].event);
  if InOrder(class) & exists s: Slot do s < slot & ClassOf(link.at[s].event) = class end then return false end;
  return !Waits(RowFor(receiver, link.at[slot].event));
end;

-- Values

procedure OutdateLink(var link: Link);
begin
  if link.count = 0 then return end;
  for s: Slot do link.at[s].fresh := false end;
end;

procedure OutdateLine(var line: Line);
begin
  line.fresh := false;
  OutdateLink(line.up);
  OutdateLink(line.down);
end;

procedure OutdateAll();
begin
  for c: Cache do OutdateLine(cache[c]) end;
  OutdateLine(bridge);
  OutdateLine(directory);
  OutdateLink(to_memory);
  memory_is_fresh := false;
end;

-- What the actions call

function IsDirectory(var line: Line): boolean; begin return @is_directory@; end;

procedure Perform(var line: Line);
begin
  if line.access = none then error "no access" end;
  if IsDirectory(line) then
    -- Without a copy, a device's bytes will be merged with those in memory.
    if line.access = store & !line.known then line.fresh := memory_is_fresh end;
    if line.access != load then line.known := true end;
    bridge.access := none;
  end;
  if !line.fresh then
    culprit.access := line.access;
    error "stale";
  end;
  if line.access != load then
    OutdateAll();
    line.fresh := true;
  end;
  line.access := none;
end;

procedure Answer(var line: Line);
begin
  if line.access != none then
    culprit.access := line.access;
    error "not performed";
  end;
  line.disturbed := false;
end;

procedure ReadMemory(var line: Line);
begin
  if IsDirectory(line) then Push(to_memory, Plain(memory_read)) else line.reads_memory := true end;
end;

function Carrying(event: Event; var line: Line): Message;
var message: Message;
begin
  message := Plain(event);
  message.fresh := HasData(event) & line.fresh;
  return message;
end;

procedure GiveUpRegion(var line: Line);
begin
  line.owns_region := false;
  line.disturbed := REGIONS & IsTransient(line.state);
end;

procedure Send(var line: Line; event: Event);
var message: Message;
begin
  message := Carrying(event, line);
  if IsDirectory(line) then
    message.region := line.grants_region;
    line.access := none;
    for c: Cache do
      if cache[c].is_requester then Push(cache[c].down, message) end;
    end;
    if bridge.is_requester then Push(bridge.down, message) end;
  else
    message.region := REGIONS & ClassOf(event) = response & line.state != cache_absent;
    if HasData(event) then GiveUpRegion(line) end;
    Push(line.up, message);
  end;
end;

procedure Probe(event: Event);
begin
  directory.answered := true;
  directory.grants_region := REGIONS;
  for c: Cache do
    if (REGIONS | cache[c].is_holder) & !cache[c].is_requester then
      cache[c].is_probed := true;
      Push(cache[c].down, Carrying(event, directory));
    end;
  end;
end;

procedure WriteMemory(var line: Line);
var message: Message;
begin
  message := Plain(memory_write);
  message.fresh := line.known ? line.fresh : memory_is_fresh;
  Push(to_memory, message);
end;

procedure Blame(state: State; event: Event);
begin
  culprit.state := state;
  culprit.event := event;
end;

procedure Act(var line: Line; var sender: Line; message: Message);
var row: Row; next: State; probed: Event; sent: Event;
begin
  row := RowFor(line, message.event);
  next := line.state;
  switch row
@each_row@
  else
    Blame(line.state, message.event);
    error "no row";
  end;
  line.state := next;
@actions@
end;

-- The controllers. Each calls Act from one place, since rumur's time grows with the number of paths through the calls.

function EventOf(access: Access): Event; begin return access = load ? on_load : on_store; end;

-- An event, and then the access that has been waiting for the line's state to change.
procedure RunCache(var line: Line; first: Message);
var before: State; message: Message;
begin
  if ClassOf(first.event) = probe then
    GiveUpRegion(line);
  elsif first.region & IsTransient(line.state) & !line.evicted & !line.disturbed then
    line.owns_region := true;
  end;
  message := first;
  while true do
    before := line.state;
    Act(line, line, message);
    if line.evicted & line.state != cache_absent & !IsTransient(line.state) then
      Blame(before, message.event);
      error "keeps evicted";
    end;
    if !IsTransient(line.state) then line.disturbed := false end;
    line.known := false;
    if line.state = cache_absent then
      line.evicted := false;
      line.fresh := false;
    end;
    if line.state = before | line.access = none | message.event <= on_store then return end;
    message := Plain(EventOf(line.access));
  end;
end;

function DirectoryAwaits(): boolean;
begin
  return to_memory.count > 0 | exists c: Cache do cache[c].is_probed end;
end;

procedure CloseDirectory();
begin
  clear directory;
  directory.state := directory_absent;
  bridge.is_requester := false;
  for c: Cache do
    cache[c].is_requester := false;
    cache[c].is_holder := has_filter & cache[c].is_holder;
  end;
end;

-- An event, and then each `ready` that is due because nothing is left to wait for.
procedure RunDirectory(var sender: Line; first: Message);
var before: State; message: Message;
begin
  message := first;
  for round := 0 to @directory_states@ do
    before := directory.state;
    Act(directory, sender, message);
    bridge.is_holder := false;
    if directory.state = directory_absent then
      if DirectoryAwaits() then
        Blame(before, message.event);
        error "does not await";
      end;
      CloseDirectory();
    end;
    if !directory.answered | DirectoryAwaits() then
      directory.answered := false;
      return;
    end;
    directory.answered := false;
    message := Plain(on_ready);
  end;
  Blame(directory.state, on_ready);
  error "circle";
end;

procedure ArriveAtDirectory(var sender: Line; slot: Slot);
var message: Message;
begin
  Take(sender.up, slot, message);
  if directory.state = directory_absent then
    sender.is_requester := true;
    if bridge.is_requester then directory.access := bridge.access end;
    if !has_filter then
      for c: Cache do cache[c].is_holder := true end;
    end;
  end;
  if sender.is_probed & ClassOf(message.event) = response then
    sender.is_probed := false;
    directory.answered := true;
    if message.region then directory.grants_region := false end;
  end;
  RunDirectory(sender, message);
end;

-- What can happen

-- To rumur a row that is never taken would be a failure. So each is counted once at the start.
procedure CoverEveryRow();
begin
@cover_every_row@
end;

ruleset filter: boolean do
  startstate "begin"
  begin
    clear cache;
    clear bridge;
    clear directory;
    clear to_memory;
    for c: Cache do cache[c].state := cache_absent end;
    bridge.state := bridge_absent;
    directory.state := directory_absent;
    memory_is_fresh := true;
    has_filter := filter & MAY_FILTER;
    if !filter then CoverEveryRow() end;
  end;
end;

ruleset c: Cache do alias line: cache[c] do
  -- While one core waits, another of the same cache may ask. If that one waits too, it might as well ask later.
  ruleset access: Access do
    rule "start" access != none & access != atomic
                 & (line.access = none | !Waits(RowFor(line, EventOf(access)))) ==>
    var first: Access;
    begin
      first := line.access;
      line.access := access;
      RunCache(line, Plain(EventOf(access)));
      if first != none then line.access := first end;
    end;
  end;

  rule "evict" line.state != cache_absent & !IsTransient(line.state) ==>
  begin
    line.evicted := true;
    RunCache(line, Plain(on_evict));
  end;

  ruleset slot: Slot do
    rule "up" CanArrive(line.up, slot, directory) ==>
    begin
      ArriveAtDirectory(line, slot);
    end;

    rule "down" CanArrive(line.down, slot, line) ==>
    var message: Message;
    begin
      Take(line.down, slot, message);
      RunCache(line, message);
    end;
  end;

  rule "memory" line.reads_memory ==>
  var message: Message;
  begin
    line.reads_memory := false;
    message := Plain(on_ready);
    message.fresh := memory_is_fresh;
    RunCache(line, message);
  end;

  -- By a miss on another of the region's lines.
  rule "win region" REGIONS & !line.owns_region & line.access = none & directory.state = directory_absent
                    & forall other: Cache do other = c | cache[other].state = cache_absent end ==>
  begin
    for other: Cache do cache[other].owns_region := other = c end;
  end;
end; end;

-- Nothing but the directory affects the bridge. So its request need not be on the way for long: it is sent when the
-- directory would take it, and arrives at once.
ruleset access: Access do
  rule "send" access != none & bridge.state = bridge_absent & bridge.up.count = 0 ==>
  begin
    bridge.access := access;
    Act(bridge, bridge, Plain(access = atomic ? on_atomic : EventOf(access)));
    assume CanArrive(bridge.up, 0, directory);
    ArriveAtDirectory(bridge, 0);
  end;
end;

ruleset slot: Slot do
  rule "up" CanArrive(bridge.up, slot, directory) ==>
  begin
    ArriveAtDirectory(bridge, slot);
  end;

  rule "down" CanArrive(bridge.down, slot, bridge) ==>
  var message: Message;
  begin
    Take(bridge.down, slot, message);
    Act(bridge, bridge, message);
  end;
end;

rule "memory" to_memory.count > 0 ==>
var message: Message;
begin
  Take(to_memory, 0, message);
  if message.event = memory_write then
    memory_is_fresh := message.fresh;
  elsif !directory.known then
    directory.known := true;
    directory.fresh := memory_is_fresh;
  end;
  if !DirectoryAwaits() then RunDirectory(directory, Plain(on_ready)) end;
end;

rule "evict" directory.state = directory_absent & exists c: Cache do cache[c].is_holder end ==>
begin
  RunDirectory(directory, Plain(on_evict));
  if directory.state = directory_absent then
    for c: Cache do cache[c].is_holder := false end;
  end;
end;

-- What must hold

function HasMail(var line: Line): boolean;
begin
  return line.reads_memory
         | exists slot: Slot do CanArrive(line.up, slot, directory) | CanArrive(line.down, slot, line) end;
end;

function IsQuiet(): boolean;
begin
  return !IsTransient(directory.state) & !IsTransient(bridge.state)
         & forall c: Cache do !IsTransient(cache[c].state) end;
end;

invariant "single writer"
  forall c: Cache do
    MayWrite(cache[c].state) -> forall other: Cache do other = c | !MayRead(cache[other].state) end
  end;

invariant "deadlock"
  IsQuiet() | to_memory.count > 0 | HasMail(bridge) | exists c: Cache do HasMail(cache[c]) end;

liveness "livelock" IsQuiet();
