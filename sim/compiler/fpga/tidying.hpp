// The last steps, on the graph itself.
#pragma once

#include "sim/fpga/graph.hpp"

namespace triveni::fpga {

// Drops what nothing needs, moves operations out of the loops that they do not depend on, and makes trees of chains
// of additions. Those of floats are rearranged only if `relaxed`.
void tidy(Kernel& kernel, bool relaxed);

}  // namespace triveni::fpga
