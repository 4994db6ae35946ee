// The changes that synthesis makes to a graph before it schedules it.
#pragma once

#include "sim/synthesis/design.hpp"

namespace triveni::fpga {

// Gives each SIMD lane its own copy of the nodes that differ between work-items, or says why it cannot.
// Afterwards the local id along X counts vectors of items.
void spell_out_lanes(Circuit& circuit);

// In a single work-item, replaces each chain of carries that only hand a value on with one that is as many long.
// Afterwards every carry's `immediate` says how many iterations back its value comes from.
void infer_shift_registers(Circuit& circuit);

// Once the loops and the room for groups are known: limits them so that work-items reach channels in order.
void keep_channel_order(Circuit& circuit);

}  // namespace triveni::fpga
