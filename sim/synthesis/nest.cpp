#include "sim/synthesis/nest.hpp"

namespace triveni::fpga {

Nest::Nest(const Kernel& graph) : loop_of_(graph.nodes.size()), is_fixed_(graph.nodes.size()) {
  Index open = none;
  for (Value value = 0; value < graph.nodes.size(); ++value) {
    const Node& node = graph.nodes[value];
    loop_of_[value] = open;
    if (node.kind == Kind::loop) {
      loops_.push_back({value, value, open});
      open = loops_.size() - 1;
    } else if (node.kind == Kind::repeat) {
      loops_[open].last = value;
      open = loops_[open].parent;
    }
    bool fixed = node.kind == Kind::constant || node.kind == Kind::argument || node.kind == Kind::operation ||
                 (node.kind == Kind::query && node.immediate >= query_local_size);
    for_each_operand(node, [&](Value operand) { fixed = fixed && is_fixed_[operand]; });
    is_fixed_[value] = fixed;
  }
}

Value Nest::member_of(Index loop, Value value) const {
  while (loop_of_[value] != loop) value = loops_[loop_of_[value]].first;
  return value;
}

std::vector<std::uint32_t> count_uses(const Kernel& graph) {
  std::vector<std::uint32_t> uses(graph.nodes.size());
  for (const Node& node : graph.nodes) for_each_operand(node, [&](Value operand) { ++uses[operand]; });
  return uses;
}

}  // namespace triveni::fpga
