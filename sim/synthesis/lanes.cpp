#include <fmt/format.h>

#include <map>

#include "sim/synthesis/nest.hpp"
#include "sim/synthesis/rewrites.hpp"

namespace triveni::fpga {
namespace {

bool is_lane_id(const Node& node) { return node.kind == Kind::query && node.immediate == query_local_id; }

bool is_private_access(const Kernel& graph, const Node& node) {
  return is_access(node.kind) && memory_of(graph, node).space == Space::private_memory;
}

std::string obstacle_to_lanes(const Kernel& graph, const std::vector<bool>& differs) {
  constexpr std::uint64_t most_nodes = 1 << 21;
  constexpr std::uint64_t most_private_bytes = 1 << 24;
  if (graph.single_work_item) return "it is a single work-item";
  if (!graph.required_group_size || (*graph.required_group_size)[0] % graph.lanes != 0) {
    return fmt::format("it has no required work-group size whose X is a multiple of {}", graph.lanes);
  }
  if (graph.nodes.size() * graph.lanes > most_nodes ||
      std::uint64_t{graph.private_bytes} * graph.lanes > most_private_bytes) {
    return "it is too large";
  }
  for (Value value = 0; value < graph.nodes.size(); ++value) {
    const Kind kind = graph.nodes[value].kind;
    if (uses_channel(kind)) return "it uses channels";
    if (kind == Kind::repeat && differs[value]) return "how often a loop repeats depends on the work-item";
  }
  return {};
}

class LaneWriter {
public:
  LaneWriter(Kernel& graph, const std::vector<bool>& differs)
      : graph_(graph), differs_(differs), original_(std::exchange(graph.nodes, {})) {}

  void write() {
    for (Value value = 0; value < original_.size(); ++value) {
      for (std::uint32_t lane = 0; lane < graph_.lanes; ++lane) {
        copies_.push_back(lane == 0 || differs_[value] ? copy(original_[value], lane) : copies_.back());
      }
    }
    for (const auto& [carry, lane] : carries_) {
      Value& next = graph_.nodes[carry].operands[1];
      next = copy_of(next, lane);
    }
    graph_.private_bytes = lane_bytes_ * graph_.lanes;
  }

private:
  Value copy_of(Value value, std::uint32_t lane) const { return copies_[value * graph_.lanes + lane]; }

  Value append(const Node& node) {
    graph_.nodes.push_back(node);
    return graph_.nodes.size() - 1;
  }

  Value combine(Operator op, Value value, std::uint64_t number) {
    const Node like = graph_.nodes[value];
    const Value constant = append({.bits = like.bits, .immediate = number & ~std::uint64_t{0} >> (64 - like.bits)});
    return append({Kind::operation, op, like.bits, {value, constant, no_value, no_value}, 0, like.place});
  }

  Value copy(Node node, std::uint32_t lane) {
    if (is_lane_id(node)) {
      return lane == 0 ? combine(Operator::multiply, append(node), graph_.lanes)
                       : combine(Operator::add, copies_.back(), 1);
    }
    if (node.kind == Kind::carry) {
      node.operands[0] = copy_of(node.operands[0], lane);
      carries_.emplace_back(graph_.nodes.size(), lane);
      return append(node);
    }
    for (Value& operand : node.operands) {
      if (operand != no_value) operand = copy_of(operand, lane);
    }
    if (lane > 0 && is_private_access(graph_, node)) move_to_own_array(node, lane);
    return append(node);
  }

  void move_to_own_array(Node& node, std::uint32_t lane) {
    node.operands[1] = combine(Operator::add, node.operands[1], lane * lane_bytes_);
    Access access = graph_.accesses[node.immediate];
    const auto [array, is_new] = arrays_.try_emplace({access.memory, lane}, graph_.memories.size());
    if (is_new) graph_.memories.push_back(graph_.memories[access.memory]);
    access.memory = array->second;
    node.immediate = graph_.accesses.size();
    graph_.accesses.push_back(access);
  }

  Kernel& graph_;
  const std::vector<bool>& differs_;
  std::vector<Node> original_;
  std::uint64_t lane_bytes_ = round_up(graph_.private_bytes, line_bytes);
  std::vector<Value> copies_;  // by node, then by lane
  std::vector<std::pair<Value, std::uint32_t>> carries_;
  std::map<std::pair<Index, std::uint32_t>, Index> arrays_;
};

}  // namespace

void spell_out_lanes(Circuit& circuit) {
  Kernel& graph = circuit.graph;
  if (graph.lanes == 1) return;
  const std::vector<bool> differs = dependants(graph, [&](Value value) {
    const Node& node = graph.nodes[value];
    return is_lane_id(node) || node.kind == Kind::atomic || is_private_access(graph, node);
  });
  circuit.lanes_refused = obstacle_to_lanes(graph, differs);
  if (circuit.lanes_refused.empty()) {
    LaneWriter(graph, differs).write();
  } else {
    graph.lanes = 1;
  }
}

}  // namespace triveni::fpga
