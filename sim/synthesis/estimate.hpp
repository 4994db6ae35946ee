// What a scheduled design costs.
#pragma once

#include "sim/synthesis/design.hpp"

namespace triveni::fpga {

// Fills in the areas and the clock.
void estimate(Design& design);

// Throws an Error that names each resource that has run out, and who uses most of it.
void require_fit(const Design& design);

}  // namespace triveni::fpga
