// The work-items of an NDRange use a channel in the order of their ids, and in a loop they do so trip by trip.
#include "sim/synthesis/nest.hpp"
#include "sim/synthesis/rewrites.hpp"

namespace triveni::fpga {
namespace {

// With `ids` as the end of the local ids, that is within a group. With the end of the group ids, it is in the launch.
std::vector<bool> find_what_varies(const Kernel& graph, std::uint64_t ids) {
  return dependants(graph, [&](Value value) {
    const Node& node = graph.nodes[value];
    if (node.kind == Kind::query) return node.immediate < ids;
    if (node.kind != Kind::load) return has_effect(node.kind);
    const Space space = memory_of(graph, node).space;
    return graph.accesses[node.immediate].is_volatile || space == Space::private_memory ||
           (space == Space::local && ids > query_group_id);
  });
}

}  // namespace

void keep_channel_order(Circuit& circuit) {
  const Kernel& graph = circuit.graph;
  const auto any_between = [&](Value first, Value last, auto matches) {
    return std::ranges::any_of(graph.nodes.begin() + first, graph.nodes.begin() + last, matches, &Node::kind);
  };
  if (graph.single_work_item || !any_between(0, graph.nodes.size(), uses_channel)) return;
  const std::vector<bool> varies_in_group = find_what_varies(graph, query_group_id);
  const std::vector<bool> varies_in_launch = find_what_varies(graph, query_local_size);
  for (LoopCircuit& loop : circuit.loops) {
    Value outermost = loop.node;
    bool diverges = varies_in_group[loop.repeat];
    for (Index outer = loop.parent; outer != none; outer = circuit.loops[outer].parent) {
      outermost = circuit.loops[outer].node;
      diverges = diverges || varies_in_group[circuit.loops[outer].repeat];
    }
    if (!any_between(outermost, graph.nodes.size(), uses_channel)) continue;
    const bool has_channel = any_between(loop.node, loop.repeat, uses_channel);
    if (any_between(loop.node, loop.repeat, [](Kind kind) { return kind == Kind::barrier; })) {
      // The barrier keeps a group in step, but one group could pass another.
      if (has_channel || varies_in_launch[loop.repeat]) circuit.groups_in_flight = 1;
    } else if (has_channel && !diverges) {
      loop.order = LoopCircuit::Order::in_step;
      loop.limit = 0;
    } else if (!any_between(loop.node, loop.repeat, [](Kind kind) { return kind == Kind::atomic; })) {
      // A work-item that spins on an atomic may be waiting for a later one to get past.
      loop.order = LoopCircuit::Order::as_entered;
    }
  }
}

}  // namespace triveni::fpga
