#include "sim/synthesis/area.hpp"

#include <algorithm>
#include <cmath>

#include "sim/synthesis/nest.hpp"

namespace triveni::fpga {
namespace {

void add_control(Bill& bill, const Circuit& circuit) {
  const Kernel& graph = circuit.graph;
  bill.add(Part::compute_unit, 1, graph.place);
  bill.add(Part::stage, circuit.stages.size(), graph.place);
  for (const LoopCircuit& loop : circuit.loops) bill.add(Part::loop, 1, graph.nodes[loop.node].place);
  for (const Stage& stage : circuit.stages) {
    if (stage.barrier != no_value) bill.add(Part::barrier, 1, graph.nodes[stage.barrier].place);
  }
}

}  // namespace

Resources Bill::price(Family family) const {
  Resources sum;
  for (const Item& item : items) sum += price_of(item.part).of(family) * item.count;
  return sum;
}

std::map<std::uint32_t, Resources> Bill::price_by_place(Family family) const {
  std::map<std::uint32_t, Resources> sums;
  for (const Item& item : items) sums[item.place] += price_of(item.part).of(family) * item.count;
  return sums;
}

Resources whole(const Resources& area) {
  return {std::ceil(area.alms), std::ceil(area.ram_blocks), std::ceil(area.dsps)};
}

double ram_blocks_for(std::uint64_t words, std::uint64_t bits) {
  struct Shape {
    std::uint64_t words, bits;
  };
  constexpr std::array<Shape, 6> shapes{{{512, 40}, {1024, 20}, {2048, 10}, {4096, 5}, {8192, 2}, {16384, 1}}};
  std::uint64_t fewest = ~std::uint64_t{0};
  for (const Shape& shape : shapes) {
    fewest = std::min(fewest, ceil_div(words, shape.words) * ceil_div(bits, shape.bits));
  }
  return static_cast<double>(fewest);
}

void add_queue(Bill& bill, std::uint64_t depth, std::uint64_t bits, std::uint32_t place) {
  constexpr std::uint64_t deepest_in_registers = 3;
  constexpr std::uint64_t deepest_in_logic = 32;  // the words of a logic block that is used as a memory
  if (depth <= deepest_in_registers) {
    bill.add(Part::register_bit, depth * bits, place);
  } else if (depth <= deepest_in_logic) {
    bill.add(Part::fifo_bit, bits, place);
  } else {
    bill.add(Part::fifo_block, ram_blocks_for(depth, bits), place);
  }
}

Bill bill_of(const Circuit& circuit, Family family) {
  Bill bill;
  const std::vector<std::uint8_t> bits = wired_bits(circuit);
  add_datapath(bill, circuit, bits, family);
  add_pipeline(bill, circuit, bits);
  add_memory_system(bill, circuit);
  add_control(bill, circuit);
  for (Item& item : bill.items) item.count *= circuit.graph.compute_units;
  if (!circuit.graph.autorun) bill.add(Part::dispatcher, 1, circuit.graph.place);
  return bill;
}

Bill shared_bill_of(const Design& design) {
  Bill bill;
  for (std::size_t i = 0; i < design.channel_depths.size(); ++i) {
    const Channel& channel = design.program.channels[i];
    bill.add(Part::channel, 1, channel.place);
    add_queue(bill, design.channel_depths[i], channel.bits, channel.place);
  }
  bool leaves_chip = false;
  bool reads_constants = false;
  for (const Circuit& circuit : design.circuits) {
    for (const Unit& unit : circuit.units) {
      leaves_chip |= is_off_chip(circuit.graph.memories[unit.memory]);
      reads_constants |= unit.style == Unit::Style::constant_cache;
    }
  }
  if (leaves_chip) bill.add(Part::interconnect, 1, 0);
  if (reads_constants) {
    bill.add(Part::constant_cache, 1, 0);
    bill.add(Part::ram_block, ram_blocks_for(design.target.constant_cache_bytes / line_bytes, 8 * line_bytes), 0);
  }
  return bill;
}

}  // namespace triveni::fpga
