// Synthesis drops a bit that is always zero, copies the sign, or is never read. Most of a 64-bit address goes so.

#include <algorithm>
#include <bit>

#include "sim/synthesis/area.hpp"

namespace triveni::fpga {
namespace {

constexpr unsigned global_address_bits = 32;

unsigned width_of(std::uint64_t value) { return std::bit_width(value); }

unsigned varying_bits(const Circuit& circuit, const Node& node, const std::vector<std::uint8_t>& varying) {
  const auto of = [&](int operand) -> unsigned { return varying[node.operands[operand]]; };
  if (node.kind == Kind::constant) return width_of(node.immediate);
  if (node.kind == Kind::query && node.immediate < query_group_id && circuit.max_group_size != 0) {
    const auto& required = circuit.graph.required_group_size;
    return width_of((required ? (*required)[node.immediate] : circuit.max_group_size) - 1);
  }
  if (node.kind != Kind::operation) return node.bits;
  switch (node.op) {
    case Operator::add: return std::max(of(0), of(1)) + 1;
    case Operator::multiply: return of(0) + of(1);
    case Operator::bit_and: return std::min(of(0), of(1));
    case Operator::bit_or: return std::max(of(0), of(1));
    case Operator::select: return std::max(of(1), of(2));
    case Operator::zero_extend:
    case Operator::sign_extend: return of(0);
    case Operator::subtract: return std::max(of(0), of(1)) + 1;
    case Operator::shift_left: {
      const Node& distance = circuit.graph.nodes[node.operands[1]];
      return distance.kind == Kind::constant ? of(0) + std::min<std::uint64_t>(distance.immediate, 64) : node.bits;
    }
    default: return node.bits;
  }
}

}  // namespace

unsigned bits_read(const Circuit& circuit, Value user, int operand, unsigned wanted) {
  constexpr unsigned all = 64;
  const Node& node = circuit.graph.nodes[user];
  switch (node.kind) {
    case Kind::load:
    case Kind::store:
    case Kind::atomic: {
      if (operand != 1) return all;
      // A unit has one address, however many accesses it serves.
      if (circuit.units[circuit.placements[user].unit].accesses.front() != user) return 0;
      const Memory& memory = circuit.graph.memories[circuit.graph.accesses[node.immediate].memory];
      return memory.bytes == 0 ? global_address_bits : width_of(memory.bytes - 1);
    }
    case Kind::carry: return wanted;
    case Kind::operation: break;
    default: return all;
  }
  switch (node.op) {
    case Operator::add:
    case Operator::subtract:
    case Operator::multiply:
    case Operator::shift_left:
    case Operator::bit_and:
    case Operator::bit_or:
    case Operator::select:
    case Operator::zero_extend:
    case Operator::sign_extend: return wanted;
    default: return wanted == 0 ? 0 : all;
  }
}

std::vector<std::uint8_t> wired_bits(const Circuit& circuit) {
  const std::vector<Node>& nodes = circuit.graph.nodes;
  std::vector<std::uint8_t> varying(nodes.size());
  for (Value value = 0; value < nodes.size(); ++value) {
    varying[value] = std::min<unsigned>(nodes[value].bits, varying_bits(circuit, nodes[value], varying));
  }

  std::vector<std::uint8_t> read(nodes.size());
  std::vector<Value> pending(nodes.size());
  for (Value value = 0; value < nodes.size(); ++value) pending[value] = value;
  while (!pending.empty()) {
    const Value value = pending.back();
    pending.pop_back();
    for (int i = 0; i < 4; ++i) {
      const Value operand = nodes[value].operands[i];
      if (operand == no_value) continue;
      const unsigned bits = std::min<unsigned>(varying[operand], bits_read(circuit, value, i, read[value]));
      if (bits <= read[operand]) continue;
      read[operand] = bits;
      if (operand >= pending.size() || pending[operand] != operand) pending.push_back(operand);
    }
  }
  return read;
}

}  // namespace triveni::fpga
