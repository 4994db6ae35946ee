// How closely the iterations of a single work-item's loop can follow each other, and why no closer.
#pragma once

#include "sim/synthesis/delays.hpp"
#include "sim/synthesis/stages.hpp"

namespace triveni::fpga {

// The circuit must have its stages and placements. `delays` has one for each node.
void pipeline_loop(Circuit& circuit, const Program& program, const Analysis& analysis, const StagedBody& body,
                   const std::vector<Delay>& delays);

}  // namespace triveni::fpga
