#include "sim/synthesis/reuse.hpp"

namespace triveni::fpga {
namespace {

// As in a[i / 3] or a[i % 64], which come back to the same bytes.
bool folds_indexes(const Kernel& graph, const Node& node) {
  constexpr std::uint64_t largest_mask = 1 << 24;
  if (node.kind != Kind::operation) return false;
  if (node.op != Operator::bit_and) return row_of(node.op).cost == CostClass::divide;
  const Node& mask = graph.nodes[node.operands[1]];
  return mask.kind == Kind::constant && mask.immediate < largest_mask;
}

}  // namespace

Reuse::Reuse(const Kernel& graph, const Nest& nest) : graph_(graph), nest_(nest), sources_(graph.nodes.size()) {
  // The second pass brings in what carries get from later nodes. Longer ways round are of no interest.
  for (int pass = 0; pass < 2; ++pass) {
    for (Value value = 0; value < sources_.size(); ++value) sources_[value] = sources_of(value);
  }
}

std::uint64_t Reuse::loops_around(Value value) const {
  std::uint64_t levels = 0;
  for (Index loop = nest_.loop_of(value); loop != none; loop = nest_.loops()[loop].parent) levels = levels << 1 | 1;
  return levels;
}

Reuse::Sources Reuse::sources_of(Value value) const {
  const Node& node = graph_.nodes[value];
  Sources sources{.data = has_effect(node.kind) || (!nest_.is_fixed(value) && folds_indexes(graph_, node))};
  if (node.kind == Kind::query && node.immediate < query_local_size) {
    const std::uint32_t axis = node.immediate % 3;
    const auto& size = graph_.required_group_size;
    if (node.immediate >= query_group_id) {
      sources.group_ids = 1 << axis;
    } else if (!size || (*size)[axis] > (axis == 0 ? graph_.lanes : 1)) {
      sources.local_ids = 1 << axis;
    }
  }
  const std::uint64_t around = loops_around(value);
  if (node.kind == Kind::carry) sources.loops = around ^ around >> 1;
  for_each_operand(node, [&](Value operand) {
    const Sources& more = sources_[operand];
    sources.data = sources.data || more.data;
    sources.local_ids |= more.local_ids;
    sources.group_ids |= more.group_ids;
    sources.loops |= more.loops & around;
  });
  return sources;
}

bool Reuse::is_likely(Value load) const {
  const Sources& address = sources_[graph_.nodes[load].operands[1]];
  const std::uint64_t around = loops_around(load);
  if (graph_.single_work_item) return around != 0 && (address.data || address.loops != around);
  const bool other_groups_read_it = address.group_ids == 0 || (address.local_ids & ~address.group_ids) != 0;
  return address.data || address.loops != around || other_groups_read_it;
}

}  // namespace triveni::fpga
