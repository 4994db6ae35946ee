#pragma once

#include <vector>

#include "sim/fpga/graph.hpp"

namespace triveni::fpga {

// Makes a tree of each chain of integer additions or of one bitwise operation, and if `relaxed` of float additions.
// The links of the chains are left behind, unused.
void balance_chains(std::vector<Node>& nodes, bool relaxed);

}  // namespace triveni::fpga
