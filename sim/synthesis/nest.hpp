// Which loop each node of a graph lies in.
#pragma once

#include <algorithm>
#include <utility>

#include "sim/synthesis/design.hpp"

namespace triveni::fpga {

inline bool is_access(Kind kind) { return kind == Kind::load || kind == Kind::store || kind == Kind::atomic; }
inline bool is_channel_read(Kind kind) { return kind == Kind::read || kind == Kind::try_read; }
inline bool is_channel_write(Kind kind) { return kind == Kind::write || kind == Kind::try_write; }
inline bool uses_channel(Kind kind) { return is_channel_read(kind) || is_channel_write(kind); }
inline bool has_effect(Kind kind) { return is_access(kind) || uses_channel(kind) || kind == Kind::fence; }

inline const Memory& memory_of(const Kernel& graph, const Node& access) {
  return graph.memories[graph.accesses[access.immediate].memory];
}
inline bool is_off_chip(const Memory& memory) { return memory.space == Space::global && !memory.is_table; }

template <typename Visit>
void for_each_operand(const Node& node, Visit visit) {
  for (const Value operand : node.operands) {
    if (operand != no_value) visit(operand);
  }
}

// Loops are numbered in the order they open, and `none` stands for the kernel's whole body.
class Nest {
public:
  struct Span {
    Value first = 0;  // its `loop` node, which lies in the parent
    Value last = 0;   // its `repeat` node
    Index parent = none;
  };

  explicit Nest(const Kernel& graph);

  const std::vector<Span>& loops() const { return loops_; }
  Index loop_of(Value value) const { return loop_of_[value]; }
  bool holds(Index loop, Value value) const {
    return loop == none || (value > loops_[loop].first && value <= loops_[loop].last);
  }
  // What stands for a node in the body of a loop that holds it: itself, or the `loop` node of the inner loop it is in.
  Value member_of(Index loop, Value value) const;
  // Whether it is the same throughout a launch, so that it needs no place in the pipeline.
  bool is_fixed(Value value) const { return is_fixed_[value]; }

private:
  std::vector<Span> loops_;
  std::vector<Index> loop_of_;
  std::vector<bool> is_fixed_;
};

// The nodes that `is_source` names and all that depend on them, through carries too.
template <typename IsSource>
std::vector<bool> dependants(const Kernel& graph, IsSource is_source) {
  std::vector<std::vector<Value>> users(graph.nodes.size());
  std::vector<bool> reached(graph.nodes.size());
  std::vector<Value> open;
  for (Value value = 0; value < graph.nodes.size(); ++value) {
    for_each_operand(graph.nodes[value], [&](Value operand) { users[operand].push_back(value); });
    if (is_source(value)) open.push_back(value);
  }
  while (!open.empty()) {
    const Value value = open.back();
    open.pop_back();
    if (reached[value]) continue;
    reached[value] = true;
    open.insert(open.end(), users[value].begin(), users[value].end());
  }
  return reached;
}

std::vector<std::uint32_t> count_uses(const Kernel& graph);

}  // namespace triveni::fpga
