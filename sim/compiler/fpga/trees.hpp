#pragma once

#include <vector>

#include "sim/fpga/graph.hpp"

namespace triveni::fpga {

// Makes `c ? a + x : a` into `a + (c ? x : 0)`, which can be a link of a chain. The old sum is left behind, unused.
void expose_chains(std::vector<Node>& nodes, bool relaxed);

// Makes a tree of each chain of integer additions or of one bitwise operation, and if `relaxed` of float additions.
// The links of the chains are left behind, unused.
void balance_chains(std::vector<Node>& nodes, bool relaxed);

}  // namespace triveni::fpga
