// Gives a circuit's values their wires, and their slots in the tokens.
//
// A wire holds a value for as long as a token is entering one stage. A value that a later stage needs is kept in a
// slot, and taken from there onto another wire. What is the same for a whole launch has one wire for all stages.
#pragma once

#include <map>

#include "models/fpga/station.hpp"
#include "sim/synthesis/nest.hpp"

namespace triveni::fpga {

class Wiring {
public:
  Wiring(const Circuit& circuit, const std::vector<Channel>& channels);

  const Nest& nest() const { return nest_; }
  std::uint32_t add_wires(std::uint64_t count = 1) { return std::exchange(wire_count_, wire_count_ + count); }
  std::uint32_t wire_count() const { return wire_count_; }

  // Where a node leaves its result.
  std::uint32_t result_wire(Value value) const { return result_wires_[value]; }
  // Where a stage finds a value.
  std::uint32_t wire_in(Index stage, Value value);

  // Among work-items, a carry is a slot that is filled before the loop and at the end of each iteration.
  void fill_carry(Index stage, Value carry, Value with);

  StageCode& code_of(Index stage) { return codes_[stage]; }
  // Of a work-item's token for `none`, and else of the tokens of a loop's iterations.
  std::uint32_t slot_count(Index frame) { return slot_counts_[frame]; }

private:
  Index frame_of(Index loop) const { return circuit_.graph.single_work_item ? loop : none; }
  std::uint32_t levels_between(Index frame, Index outer) const;
  std::uint32_t slot_for(Value value, Index frame);
  std::uint32_t take(Index stage, std::uint32_t slot, Index frame);
  std::uint32_t carry_slot(Value carry);

  const Circuit& circuit_;
  Nest nest_;
  std::uint32_t wire_count_ = 0;
  std::vector<std::uint32_t> result_wires_;
  std::vector<StageCode> codes_;
  std::map<std::pair<Index, Value>, std::uint32_t> taken_;  // wires, by stage
  std::map<std::pair<Index, Value>, std::uint32_t> kept_;   // slots, by frame
  std::map<Value, std::uint32_t> carry_slots_;
  std::map<Index, std::uint32_t> slot_counts_{{none, id_slots}};
};

}  // namespace triveni::fpga
