#include "sim/compiler/fpga/graph_facts.hpp"

#include <llvm/ADT/SCCIterator.h>

namespace triveni::fpga {

struct Vertex {
  std::vector<const Vertex*> operands;
};

}  // namespace triveni::fpga

template <>
struct llvm::GraphTraits<const triveni::fpga::Vertex*> {
  using NodeRef = const triveni::fpga::Vertex*;
  using ChildIteratorType = std::vector<NodeRef>::const_iterator;

  static NodeRef getEntryNode(NodeRef root) { return root; }  // NOLINT(readability-identifier-naming): LLVM's name
  static ChildIteratorType child_begin(NodeRef vertex) { return vertex->operands.begin(); }
  static ChildIteratorType child_end(NodeRef vertex) { return vertex->operands.end(); }
};

namespace triveni::fpga {

Nesting::Nesting(const std::vector<Node>& nodes) : loop_of(nodes.size()), end_of(nodes.size(), no_value) {
  Value open = no_value;
  for (Value at = 0; at < nodes.size(); ++at) {
    loop_of[at] = open;
    if (nodes[at].kind == Kind::loop) open = at;
    if (nodes[at].kind != Kind::repeat) continue;
    end_of[open] = at;
    open = loop_of[open];
  }
}

Uses::Uses(const std::vector<Node>& nodes) : count(nodes.size()), last(nodes.size(), no_value) {
  for (Value at = 0; at < nodes.size(); ++at) {
    for (const Value operand : nodes[at].operands) {
      if (operand == no_value) continue;
      ++count[operand];
      last[operand] = at;
    }
  }
}

std::vector<Value> find_recurrences(const std::vector<Node>& nodes) {
  std::vector<Vertex> vertices(nodes.size() + 1);  // the last leads to all the others
  for (Value at = 0; at < nodes.size(); ++at) {
    vertices.back().operands.push_back(&vertices[at]);
    for (const Value operand : nodes[at].operands) {
      if (operand != no_value) vertices[at].operands.push_back(&vertices[operand]);
    }
  }
  std::vector<Value> numbers(vertices.size());
  const Vertex* root = &vertices.back();
  for (auto component = llvm::scc_begin(root); !component.isAtEnd(); ++component) {
    for (const Vertex* vertex : *component) numbers[vertex - vertices.data()] = component->front() - vertices.data();
  }
  return numbers;
}

void reorder(std::vector<Node>& nodes, const std::vector<Value>& order) {
  std::vector<Value> moved(nodes.size(), no_value);
  std::vector<Node> ordered;
  for (const Value at : order) {
    moved[at] = ordered.size();
    ordered.push_back(nodes[at]);
  }
  for (Node& node : ordered) {
    for (Value& operand : node.operands) {
      if (operand != no_value) operand = moved[operand];
    }
  }
  nodes = std::move(ordered);
}

}  // namespace triveni::fpga
