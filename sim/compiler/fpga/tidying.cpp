#include "sim/compiler/fpga/tidying.hpp"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "sim/compiler/fpga/builder.hpp"
#include "sim/compiler/fpga/graph_facts.hpp"
#include "sim/compiler/fpga/trees.hpp"

namespace triveni::fpga {
namespace {

bool is_access(const Node& node) { return node.kind >= Kind::load && node.kind <= Kind::atomic; }

// Whether the node ends a loop that goes round for ever, once it is entered.
bool repeats_for_ever(const std::vector<Node>& nodes, const Nesting& nesting, Value at) {
  if (nodes[at].kind != Kind::repeat) return false;
  const Value again = nodes[at].operands[0];
  return nodes[again].kind == Kind::constant ? nodes[again].immediate != 0 : again < nesting.loop_of[at];
}

// A store to an array that nothing reads is not.
std::vector<bool> find_needed(const Kernel& kernel) {
  const Nesting nesting(kernel.nodes);
  std::vector<bool> needed(kernel.nodes.size());
  std::vector<Value> waiting;
  std::multimap<std::uint32_t, Value> unread_stores;
  for (Value at = 0; at < kernel.nodes.size(); ++at) {
    const Node& node = kernel.nodes[at];
    const Access* access = is_access(node) ? &kernel.accesses[node.immediate] : nullptr;
    if (node.kind == Kind::store && kernel.memories[access->memory].space != Space::global && !access->is_volatile) {
      unread_stores.emplace(access->memory, at);
    } else if ((node.kind >= Kind::store && node.kind <= Kind::try_write) ||
               (access != nullptr && access->is_volatile) || repeats_for_ever(kernel.nodes, nesting, at)) {
      waiting.push_back(at);
    }
  }
  while (!waiting.empty()) {
    const Value at = waiting.back();
    waiting.pop_back();
    if (at == no_value || needed[at]) continue;
    needed[at] = true;
    const Node& node = kernel.nodes[at];
    waiting.insert(waiting.end(), node.operands.begin(), node.operands.end());
    if (!is_pure(node)) waiting.push_back(nesting.loop_of[at]);
    if (node.kind == Kind::loop) waiting.push_back(nesting.end_of[at]);
    if (!is_access(node) || node.kind == Kind::store) continue;
    while (auto store = unread_stores.extract(kernel.accesses[node.immediate].memory))
      waiting.push_back(store.mapped());
  }
  return needed;
}

// The needed nodes, each in the outermost loop that it can be in, as late as that allows.
std::vector<Value> hoisted_order(const std::vector<Node>& nodes, const std::vector<bool>& needed) {
  struct Body {
    Value loop = 0;
    std::vector<Value> nodes;
  };
  std::vector<Body> open(1);
  std::vector<Value> homes(nodes.size());  // the loop that each has gone to
  for (Value at = 0; at < nodes.size(); ++at) {
    if (!needed[at]) continue;
    if (nodes[at].kind == Kind::loop) open.push_back({at + 1});
    // A loop that is open began before every closed loop within it.
    Value latest = 0;
    for (const Value operand : nodes[at].operands) {
      if (operand < at) latest = std::max(latest, homes[operand]);
    }
    auto home = open.rbegin();
    while (is_pure(nodes[at]) && home->loop > latest) ++home;
    homes[at] = home->loop;
    home->nodes.push_back(at);
    if (nodes[at].kind != Kind::repeat) continue;
    const std::vector<Value> body = std::move(open.back().nodes);
    open.pop_back();
    open.back().nodes.insert(open.back().nodes.end(), body.begin(), body.end());
  }
  return open.front().nodes;
}

// Regrouping can make two operations the same. The second is left unused.
void share_operations(std::vector<Node>& nodes) {
  std::map<std::tuple<Operator, unsigned, std::array<Value, 4>>, Value> first;
  std::vector<Value> same(nodes.size());
  for (Value at = 0; at < nodes.size(); ++at) {
    Node& node = nodes[at];
    same[at] = at;
    for (Value& operand : node.operands) {
      if (operand < at) operand = same[operand];
    }
    if (node.kind == Kind::operation)
      same[at] = first.try_emplace({node.op, node.bits, node.operands}, at).first->second;
  }
  for (Node& node : nodes) {
    if (node.kind == Kind::carry) node.operands[1] = same[node.operands[1]];
  }
}

void sweep(Kernel& kernel) { reorder(kernel.nodes, hoisted_order(kernel.nodes, find_needed(kernel))); }

// Keeps those of a list that are asked for, in the order they first are.
template <typename Item>
class Kept {
public:
  explicit Kept(std::vector<Item>& list) : all_(std::exchange(list, {})), kept_(list) {}

  bool has(std::uint32_t index) const { return indexes_.contains(index); }
  std::uint32_t keep(std::uint32_t index) {
    const auto [entry, is_new] = indexes_.try_emplace(index, kept_.size());
    if (is_new) kept_.push_back(all_[index]);
    return entry->second;
  }

private:
  std::vector<Item> all_;
  std::vector<Item>& kept_;
  std::map<std::uint32_t, std::uint32_t> indexes_;
};

void sweep_lists(Kernel& kernel) {
  Kept accesses(kernel.accesses);
  Kept loops(kernel.loops);
  Kept memories(kernel.memories);
  for (Node& node : kernel.nodes) {
    if (is_access(node)) node.immediate = accesses.keep(node.immediate);
    if (node.kind == Kind::loop) node.immediate = loops.keep(node.immediate);
  }
  for (Access& access : kernel.accesses) access.memory = memories.keep(access.memory);
  for (Loop& loop : kernel.loops) {
    std::erase_if(loop.independent, [&](const Independence& of) { return of.memory && !memories.has(*of.memory); });
    for (Independence& of : loop.independent) {
      if (of.memory) of.memory = memories.keep(*of.memory);
    }
  }
}

}  // namespace

void tidy(Kernel& kernel, bool relaxed) {
  sweep(kernel);
  expose_chains(kernel.nodes, relaxed);
  sweep(kernel);
  balance_chains(kernel.nodes, relaxed);
  share_operations(kernel.nodes);
  sweep(kernel);
  sweep_lists(kernel);
}

}  // namespace triveni::fpga
