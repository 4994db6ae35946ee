// The parts of load-store units, and of the memories on the chip.

#include <algorithm>

#include "sim/synthesis/area.hpp"

namespace triveni::fpga {
namespace {

void add_global_unit(Bill& bill, const Unit& unit, Part part, std::uint32_t place) {
  bill.add(part, 1, place);
  bill.add(Part::interconnect_port, 1, place);
  bill.add(Part::unit_byte, unit.bytes, place);
  if (!unit.aligned) bill.add(Part::aligner_byte, unit.bytes, place);
  if (unit.acknowledged) bill.add(Part::acknowledger, 1, place);
}

void add_unit(Bill& bill, const Circuit& circuit, const Unit& unit) {
  const std::uint32_t place = circuit.graph.nodes[unit.accesses.front()].place;
  const std::uint64_t bits = 8 * unit.bytes;
  switch (unit.style) {
    case Unit::Style::cached:
      bill.add(Part::cache, 1, place);
      bill.add(Part::ram_block, ram_blocks_for(unit.cache_bytes / line_bytes, 8 * line_bytes), place);
      [[fallthrough]];
    case Unit::Style::burst_coalesced:
      add_global_unit(bill, unit, unit.kind == Kind::load ? Part::burst_load : Part::burst_store, place);
      break;
    case Unit::Style::streaming: add_global_unit(bill, unit, Part::streaming_load, place); break;
    case Unit::Style::pipelined: add_global_unit(bill, unit, Part::pipelined_unit, place); break;
    case Unit::Style::atomic: add_global_unit(bill, unit, Part::atomic_unit, place); break;
    case Unit::Style::constant_cache: bill.add(Part::constant_port, 1, place); break;
    case Unit::Style::arbitrated: bill.add(Part::arbiter_bit, bits, place); [[fallthrough]];
    case Unit::Style::stall_free: bill.add(Part::port_bit, bits, place); break;
    // A load from a fixed place is wiring, but a store still chooses between the old value and the new.
    case Unit::Style::registers:
      bill.add(Part::logic_bit, (choices_of(circuit, unit) - (unit.kind == Kind::load ? 1 : 0)) * 8 * unit.bytes,
               place);
      break;
  }
}

void add_ram(Bill& bill, const Ram& ram, const Memory& memory) {
  if (ram.in_registers) bill.add(Part::register_bit, 8.0 * memory.bytes, memory.place);
  bill.add(Part::ram_block, ram_blocks_of(ram), memory.place);
  if (ram.pumps > 1) bill.add(Part::pumped_block, ram_blocks_of(ram), memory.place);
}

}  // namespace

double choices_of(const Circuit& circuit, const Unit& unit) {
  const Kernel& graph = circuit.graph;
  const Node& access = graph.nodes[unit.accesses.front()];
  if (graph.nodes[access.operands[1]].kind == Kind::constant) return 1;
  const double step = unit.aligned ? unit.bytes : access.bits / 8.0;
  return 1 + std::max(0.0, static_cast<double>(graph.memories[unit.memory].bytes) - unit.bytes) / step;
}

double ram_blocks_of(const Ram& ram) {
  if (ram.in_registers) return 0;
  const std::uint64_t words = ceil_div(ram.bytes * ram.private_copies, std::uint64_t{ram.banks} * ram.bank_bytes);
  return ram_blocks_for(words, 8 * std::uint64_t{ram.bank_bytes}) * ram.banks * ram.replicas;
}

void add_memory_system(Bill& bill, const Circuit& circuit) {
  for (const Unit& unit : circuit.units) add_unit(bill, circuit, unit);
  for (std::size_t i = 0; i < circuit.rams.size(); ++i) add_ram(bill, circuit.rams[i], circuit.graph.memories[i]);
}

}  // namespace triveni::fpga
