#include "sim/synthesis/nest.hpp"
#include "sim/synthesis/rewrites.hpp"

namespace triveni::fpga {
namespace {

// The carry that a carry takes its next value from, if it is of the same loop and starts the same.
Value carry_before(const Kernel& graph, const Nest& nest, Value carry) {
  const Node& node = graph.nodes[carry];
  const Value next = node.operands[1];
  const bool follows = next != carry && graph.nodes[next].kind == Kind::carry &&
                       nest.loop_of(next) == nest.loop_of(carry) && graph.nodes[next].operands[0] == node.operands[0];
  return follows ? next : no_value;
}

void remove_nodes(Kernel& graph, const std::vector<bool>& removed) {
  std::vector<Value> moved_to(graph.nodes.size());
  std::vector<Node> kept;
  for (Value value = 0; value < graph.nodes.size(); ++value) {
    moved_to[value] = kept.size();
    if (!removed[value]) kept.push_back(graph.nodes[value]);
  }
  for (Node& node : kept) {
    for (Value& operand : node.operands) {
      if (operand != no_value) operand = moved_to[operand];
    }
  }
  graph.nodes = std::move(kept);
}

// A register ends at a carry that no other follows, and has a tap at each carry from there to its input.
void list_registers(Circuit& circuit) {
  const Kernel& graph = circuit.graph;
  const Nest nest(graph);
  std::vector<bool> is_followed(graph.nodes.size());
  std::vector<Value> carries;
  for (Value value = 0; value < graph.nodes.size(); ++value) {
    if (graph.nodes[value].kind != Kind::carry) continue;
    carries.push_back(value);
    if (const Value before = carry_before(graph, nest, value); before != no_value) is_followed[before] = true;
  }
  std::vector<bool> counted(graph.nodes.size());
  for (const Value end : carries) {
    if (is_followed[end]) continue;
    ShiftRegister found{.place = graph.nodes[nest.loops()[nest.loop_of(end)].first].place,
                        .bits = graph.nodes[end].bits};
    for (Value tap = end; tap != no_value && !counted[tap]; tap = carry_before(graph, nest, tap)) {
      counted[tap] = true;
      found.length += graph.nodes[tap].immediate;
      ++found.taps;
    }
    if (found.length > 2) circuit.shift_registers.push_back(found);
  }
}

}  // namespace

void infer_shift_registers(Circuit& circuit) {
  Kernel& graph = circuit.graph;
  for (Node& node : graph.nodes) {
    if (node.kind == Kind::carry) node.immediate = 1;
  }
  if (!graph.single_work_item) return;

  const Nest nest(graph);
  const std::vector<std::uint32_t> uses = count_uses(graph);
  std::vector<bool> absorbed(graph.nodes.size());
  for (Value value = 0; value < graph.nodes.size(); ++value) {
    Node& node = graph.nodes[value];
    if (node.kind != Kind::carry || absorbed[value]) continue;
    for (Value before; (before = carry_before(graph, nest, value)) != no_value && uses[before] == 1;) {
      absorbed[before] = true;
      node.immediate += graph.nodes[before].immediate;
      node.operands[1] = graph.nodes[before].operands[1];
    }
  }
  remove_nodes(graph, absorbed);
  list_registers(circuit);
}

}  // namespace triveni::fpga
