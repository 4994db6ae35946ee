#include "models/fpga/datapath.hpp"

#include <cmath>

namespace triveni::fpga {

Datapath::Datapath(Job& job, std::span<Station* const> stations, std::deque<ChannelQueue>& channels)
    : job_(job),
      circuit_(job.circuit),
      graph_(circuit_.graph),
      stations_(stations.begin(), stations.end()),
      channels_(channels),
      wiring_(circuit_, job.context.design.program.channels),
      needed_(find_needed()),
      register_writes_(stations.size()) {
  for (const Unit& unit : circuit_.units) {
    units_.emplace_back();
    if (graph_.memories[unit.memory].space != Space::global) continue;
    Station& station = *stations_[unit.stage];
    units_.back() = std::make_unique<LoadStoreUnit>(job, station, unit, graph_.nodes[unit.accesses.front()].place);
    if (unit.kind == Kind::store) station.gating_units.push_back(units_.back().get());
  }
  for (const Ram& ram : circuit_.rams) banks_free_at_.emplace_back(ram.banks);

  for (Index stage = 0; stage < stations_.size(); ++stage) {
    for (const Value value : circuit_.stages[stage].nodes) {
      if (needed_[value]) add_node(stage, value);
    }
    count_work(stage);
  }
  for (const LoopCircuit& loop : circuit_.loops) add_loop(loop);

  wires_.resize(wiring_.wire_count());
  for (Index stage = 0; stage < stations_.size(); ++stage) {
    if (stations_[stage] == nullptr) continue;
    StageCode& code = stations_[stage]->code = std::move(wiring_.code_of(stage));
    code.steps.insert(code.steps.end(), register_writes_[stage].begin(), register_writes_[stage].end());
    code.steps.push_back({last_step});
    stations_[stage]->wires = wires_.data();
    stations_[stage]->private_window = {static_cast<std::byte*>(nullptr), graph_.private_bytes};
  }
}

// An access adds a constant to its address itself, which saves a step for each element of a vector or an unrolled loop.
Datapath::Offset Datapath::split_address(const Node& access) const {
  Offset address{access.operands[1], 0};
  const unsigned bits = memory_of(graph_, access).space == Space::global ? 64 : 32;
  for (std::int64_t total = 0; access.kind != Kind::atomic;) {
    const Node& sum = graph_.nodes[address.base];
    if (sum.kind != Kind::operation || sum.op != Operator::add || sum.bits != bits) break;
    const Node& term = graph_.nodes[sum.operands[1]];
    const auto constant = static_cast<std::int32_t>(term.immediate);
    const bool is_exact = bits == 32 || static_cast<std::uint64_t>(constant) == term.immediate;
    total += constant;
    if (term.kind != Kind::constant || !is_exact || !std::in_range<std::int32_t>(total)) break;
    address = {sum.operands[0], static_cast<std::uint32_t>(total)};
  }
  return address;
}

std::vector<bool> Datapath::find_needed() const {
  std::vector<bool> needed(graph_.nodes.size());
  std::vector<Value> open;
  for (Value value = 0; value < graph_.nodes.size(); ++value) {
    if (has_effect(graph_.nodes[value].kind) || graph_.nodes[value].kind == Kind::repeat) open.push_back(value);
  }
  while (!open.empty()) {
    const Value value = open.back();
    open.pop_back();
    if (needed[value]) continue;
    needed[value] = true;
    Node node = graph_.nodes[value];
    if (is_access(node.kind)) node.operands[1] = split_address(node).base;
    for_each_operand(node, [&](Value operand) { open.push_back(operand); });
  }
  return needed;
}

void Datapath::add_step(Index stage, Step step, void* context) {
  step.context = context;
  wiring_.code_of(stage).steps.push_back(step);
}

void Datapath::add_node(Index stage, Value value) {
  const Node& node = graph_.nodes[value];
  if (is_access(node.kind)) return add_access(stage, value);
  if (uses_channel(node.kind)) return add_channel_site(stage, value);
  if (node.kind == Kind::carry) return add_carry(stage, value);
  if (node.kind != Kind::operation) return;
  Step step = make_step(node.op, graph_.nodes[node.operands[0]].bits, node.bits);
  const auto wire = [&](int operand) {
    return node.operands[operand] == no_value ? 0 : wiring_.wire_in(stage, node.operands[operand]);
  };
  step.result = wiring_.result_wire(value);
  step.a = wire(0);
  step.b = wire(1);
  step.c = wire(2);
  wiring_.code_of(stage).steps.push_back(step);
}

// What a unit does once for each token, however many accesses it serves.
void Datapath::add_unit_steps(Index number, const Step& operands) {
  const Unit& unit = circuit_.units[number];
  Context& context = job_.context;
  Station& station = *stations_[unit.stage];
  const auto add = [&](StepFunction run, void* site) {
    Step step = operands;
    step.run = run;
    add_step(unit.stage, step, site);
  };
  const auto arbitrate = [&](std::uint32_t bank_bytes, std::span<Time> banks, Time occupancy, Cause cause) {
    Stall& stall = job_.add_stall(cause, graph_.nodes[unit.accesses.front()].place);
    add(arbitrate_step, &arbitrated_sites_.emplace_back(station, context, bank_bytes, banks, occupancy, stall));
  };
  if (unit.style == Unit::Style::arbitrated) {
    const Ram& ram = circuit_.rams[unit.memory];
    const Cycle uses = unit.kind == Kind::atomic ? atomic_port_uses : 1;
    arbitrate(ram.bank_bytes, banks_free_at_[unit.memory], context.period * uses / ram.ports(), Cause::local_memory);
  } else if (unit.style == Unit::Style::constant_cache) {
    arbitrate(line_bytes, {&context.constant_ports_free_at, 1}, context.period / context.parameters.constant_ports,
              Cause::load);
  } else if (unit.style == Unit::Style::streaming) {
    if (graph_.single_work_item || graph_.compute_units == 1) return;
    station.gating_units.push_back(units_[number].get());
    add_step(unit.stage, {group_start_step, 0, wiring_.code_of(unit.stage).iteration_wire}, units_[number].get());
  } else if (!unit.aligned && unit.style < Unit::Style::stall_free) {
    add(split_step,
        &wide_sites_.emplace_back(station, unit.bytes, std::max<std::uint64_t>(line_bytes, std::bit_ceil(unit.bytes))));
  }
}

void Datapath::add_access(Index stage, Value value) {
  const Node& node = graph_.nodes[value];
  const Index number = circuit_.placements[value].unit;
  const Unit& unit = circuit_.units[number];
  const Space space = memory_of(graph_, node).space;
  Station& station = *stations_[stage];
  Station::Window* window = space == Space::local ? &station.local_window : &station.private_window;
  void* place = space == Space::global ? static_cast<void*>(units_[number].get()) : window;

  const auto [base, constant] = split_address(node);
  const std::uint32_t predicate = wiring_.wire_in(stage, node.operands[0]);
  const std::uint32_t address = wiring_.wire_in(stage, base);
  if (value == unit.accesses.front()) add_unit_steps(number, {nullptr, 0, predicate, address, constant});
  if (node.kind == Kind::load) {
    return add_step(stage, {load_step(space, node.bits), wiring_.result_wire(value), predicate, address, constant},
                    place);
  }
  const std::uint32_t operand = wiring_.wire_in(stage, node.operands[2]);
  if (node.kind == Kind::store)
    return add_step(stage, {store_step(space, node.bits), constant, predicate, address, operand}, place);
  const std::uint32_t expected = node.operands[3] == no_value ? 0 : wiring_.wire_in(stage, node.operands[3]);
  atomic_sites_.push_back({graph_.accesses[node.immediate].atomic, node.bits, expected, units_[number].get(), window});
  add_step(stage, {atomic_step, wiring_.result_wire(value), predicate, address, operand}, &atomic_sites_.back());
}

void Datapath::add_channel_site(Index stage, Value value) {
  const Node& node = graph_.nodes[value];
  const bool reads = is_channel_read(node.kind);
  channel_sites_.push_back({*stations_[stage], channels_[node.immediate],
                            job_.context.design.program.channels[node.immediate],
                            job_.add_stall(reads ? Cause::channel_empty : Cause::channel_full, node.place),
                            node.kind == Kind::read || node.kind == Kind::write,
                            static_cast<Cycle>(std::ceil(circuit_.placements[value].start))});
  ChannelSite& site = channel_sites_.back();
  if (!reads) {
    site.queue.allow_for_writer(site.delay);
    for (Value pack = node.operands[1]; pack != no_value; pack = graph_.nodes[pack].operands[1]) {
      site.word_wires.push_back(wiring_.wire_in(stage, graph_.nodes[pack].operands[0]));
    }
    std::ranges::reverse(site.word_wires);
  }
  add_step(stage,
           {reads ? channel_read_step : channel_write_step, wiring_.result_wire(value),
            wiring_.wire_in(stage, node.operands[0])},
           &site);
}

// A single work-item's iterations pass each stage in order, so its carries can stay in registers of the stage.
void Datapath::add_carry(Index stage, Value value) {
  const Node& node = graph_.nodes[value];
  if (!graph_.single_work_item) {
    const LoopCircuit& loop = circuit_.loops[wiring_.nest().loop_of(value)];
    wiring_.fill_carry(loop.first - 1, value, node.operands[0]);
    return wiring_.fill_carry(loop.last, value, node.operands[1]);
  }
  const Index next_stage = circuit_.placements[value].next_stage;
  const std::uint32_t initial = wiring_.wire_in(stage, node.operands[0]);
  const std::uint32_t next = wiring_.wire_in(next_stage, node.operands[1]);
  const std::uint32_t iteration = wiring_.code_of(stage).iteration_wire;
  const std::uint32_t cells = wiring_.add_wires(std::bit_ceil(node.immediate));
  RingShape& ring = rings_.emplace_back(RingShape{node.immediate, std::bit_ceil(node.immediate) - 1});
  add_step(stage, {ring_tap_step, wiring_.result_wire(value), iteration, initial, cells}, &ring);
  Step shift{ring_shift_step, 0, wiring_.code_of(next_stage).iteration_wire, next, cells};
  shift.context = &ring;
  register_writes_[next_stage].push_back(shift);
}

void Datapath::add_loop(const LoopCircuit& loop) {
  const Index stage = loop.pipelined ? loop.first : loop.last;
  const std::uint32_t again = wiring_.wire_in(stage, graph_.nodes[loop.repeat].operands[0]);
  wiring_.code_of(stage).again_wire = again;
}

void Datapath::count_work(Index stage) {
  StageCode& code = wiring_.code_of(stage);
  for (const Value value : circuit_.stages[stage].nodes) {
    const Node& node = graph_.nodes[value];
    const CostClass cost = node.kind == Kind::operation ? row_of(node.op).cost : CostClass::wiring;
    if (cost != CostClass::wiring || is_access(node.kind) || uses_channel(node.kind)) ++code.operations;
    if (cost >= CostClass::float_add) code.float_operations += cost == CostClass::float_fused ? 2 : 1;
    if (is_access(node.kind) && !is_off_chip(memory_of(graph_, node))) ++code.ram_accesses;
  }
}

std::uint64_t Datapath::fixed_value(const Node& node) const {
  const Fabric::Launch& launch = job_.launch;
  if (node.kind == Kind::constant) return node.immediate;
  if (node.kind == Kind::operation) {
    const auto operand = [&](int index) {
      return node.operands[index] == no_value ? 0 : wires_[wiring_.result_wire(node.operands[index])];
    };
    return evaluate(node.op, graph_.nodes[node.operands[0]].bits, node.bits, operand(0), operand(1), operand(2));
  }
  std::uint64_t value = 0;
  if (node.kind == Kind::argument) {
    std::memcpy(&value, &launch.arguments[node.immediate], ceil_div(node.bits, 8));
  } else if (node.immediate < query_dimensions) {
    const std::array sizes{launch.group, launch.grid, job_.dispatcher.group_counts()};
    value = sizes[(node.immediate - query_local_size) / 3][node.immediate % 3];
  } else {
    value = node.immediate == query_dimensions ? launch.dimensions : job_.context.data;
  }
  return value & ~std::uint64_t{0} >> (64 - node.bits);
}

void Datapath::begin_launch() {
  for (Value value = 0; value < graph_.nodes.size(); ++value) {
    if (wiring_.nest().is_fixed(value)) wires_[wiring_.result_wire(value)] = fixed_value(graph_.nodes[value]);
  }
  for (const auto& unit : units_) {
    if (unit != nullptr) unit->reset();
  }
}

}  // namespace triveni::fpga
