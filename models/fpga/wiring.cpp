#include "models/fpga/wiring.hpp"

namespace triveni::fpga {

Wiring::Wiring(const Circuit& circuit, const std::vector<Channel>& channels)
    : circuit_(circuit), nest_(circuit.graph), codes_(circuit.stages.size()) {
  for (const Node& node : circuit.graph.nodes) {
    if (node.kind == Kind::unpack) {
      result_wires_.push_back(result_wires_[node.operands[0]] + 1 + node.immediate);
    } else {
      result_wires_.push_back(add_wires(1 + (is_channel_read(node.kind) ? channels[node.immediate].words : 0)));
    }
  }
  for (StageCode& code : codes_) code.iteration_wire = add_wires();
}

std::uint32_t Wiring::levels_between(Index frame, Index outer) const {
  std::uint32_t levels = 0;
  for (; frame != outer; frame = circuit_.loops[frame].parent) ++levels;
  return levels;
}

std::uint32_t Wiring::take(Index stage, std::uint32_t slot, Index frame) {
  const Transfer transfer{add_wires(), slot, levels_between(frame_of(circuit_.stages[stage].loop), frame)};
  (transfer.up == 0 ? codes_[stage].takes : codes_[stage].outer_takes).push_back(transfer);
  return transfer.wire;
}

std::uint32_t Wiring::slot_for(Value value, Index frame) {
  if (const auto known = kept_.find({frame, value}); known != kept_.end()) return known->second;
  const Index stage = circuit_.placements[value].stage;
  const Transfer transfer{wire_in(stage, value), slot_counts_[frame]++,
                          levels_between(frame_of(nest_.loop_of(value)), frame)};
  (transfer.up == 0 ? codes_[stage].keeps : codes_[stage].outer_keeps).push_back(transfer);
  return kept_[{frame, value}] = transfer.slot;
}

std::uint32_t Wiring::carry_slot(Value carry) {
  const auto [entry, is_new] = carry_slots_.try_emplace(carry, slot_counts_[none]);
  if (is_new) ++slot_counts_[none];
  return entry->second;
}

std::uint32_t Wiring::wire_in(Index stage, Value value) {
  if (nest_.is_fixed(value)) return result_wires_[value];
  if (const auto known = taken_.find({stage, value}); known != taken_.end()) return known->second;
  const Node& node = circuit_.graph.nodes[value];
  if (node.kind == Kind::query) return taken_[{stage, value}] = take(stage, node.immediate, none);

  if (node.kind == Kind::carry && !circuit_.graph.single_work_item) {
    const LoopCircuit& loop = circuit_.loops[nest_.loop_of(value)];
    if (stage >= loop.first && stage <= loop.last) return taken_[{stage, value}] = take(stage, carry_slot(value), none);
  }
  if (circuit_.placements[value].stage == stage) return result_wires_[value];
  // It travels in the innermost token that is around both its stage and this one.
  Index frame = frame_of(circuit_.stages[stage].loop);
  while (!nest_.holds(frame, value)) frame = circuit_.loops[frame].parent;
  return taken_[{stage, value}] = take(stage, slot_for(value, frame), frame);
}

void Wiring::fill_carry(Index stage, Value carry, Value with) {
  const Transfer transfer{wire_in(stage, with), carry_slot(carry)};
  codes_[stage].keeps.push_back(transfer);
}

}  // namespace triveni::fpga
