// The shape of a list of nodes.
#pragma once

#include <vector>

#include "sim/fpga/graph.hpp"

namespace triveni::fpga {

// Each list has an entry for each node.
struct Nesting {
  explicit Nesting(const std::vector<Node>& nodes);

  std::vector<Value> loop_of;  // the innermost one around it, if any; a repeat is within its loop
  std::vector<Value> end_of;   // a loop's repeat
};

struct Uses {
  explicit Uses(const std::vector<Node>& nodes);

  std::vector<unsigned> count;
  std::vector<Value> last;
};

// Two nodes have the same number if each depends on the other, through carries.
std::vector<Value> find_recurrences(const std::vector<Node>& nodes);

// Keeps only the nodes of `order`, which must hold their operands.
void reorder(std::vector<Node>& nodes, const std::vector<Value>& order);

}  // namespace triveni::fpga
