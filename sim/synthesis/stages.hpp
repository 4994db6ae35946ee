// Cuts a graph into stages, wherever a node must wait for something of unknown latency.
#pragma once

#include "sim/synthesis/dependences.hpp"

namespace triveni::fpga {

// What the steps of synthesis know of one circuit.
struct Analysis {
  explicit Analysis(const Kernel& graph)
      : nest(graph), addresses(graph, nest), acknowledged(find_acknowledged_stores(graph, nest, addresses)) {}

  Nest nest;
  Addresses addresses;
  std::vector<bool> acknowledged;
};

struct StagedBody : Body {
  std::vector<Index> cycle_of;  // for each member; those that depend on each other have the same number
  std::vector<Index> stage_of;  // of an inner loop or a barrier: the stage before it
  std::vector<Index> ready_in;  // the first of the body's stages in which a member is known to have finished
};

// Fills in the circuit's stages, each node's stage, and which stages each loop has.
// Returns the body of each loop, and then the kernel's.
std::vector<StagedBody> cut_into_stages(Circuit& circuit, const Analysis& analysis);

}  // namespace triveni::fpga
