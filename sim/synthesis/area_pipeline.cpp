// The registers and FIFOs that carry a value from where it is made to where it is last used.

#include <algorithm>
#include <cmath>

#include "sim/synthesis/area.hpp"
#include "sim/synthesis/nest.hpp"

namespace triveni::fpga {
namespace {

// A stage, and cycles into it.
using Moment = std::pair<Index, double>;

class PipelineBill {
public:
  PipelineBill(Bill& bill, const Circuit& circuit, const std::vector<std::uint8_t>& bits)
      : bill_(bill),
        circuit_(circuit),
        nodes_(circuit.graph.nodes),
        bits_(bits),
        nest_(circuit.graph),
        last_uses_(nodes_.size()),
        passing_changes_(circuit.stages.size() + 1) {}

  void add_all() {
    for (Value value = 0; value < nodes_.size(); ++value) {
      sources_.push_back(is_made_where_used(nodes_[value]) ? sources_[nodes_[value].operands[0]] : value);
    }
    for (Value user = 0; user < nodes_.size(); ++user) {
      for (int i = 0; i < 4; ++i) {
        const Value operand = nodes_[user].operands[i];
        if (operand != no_value && bits_read(circuit_, user, i, bits_[user]) != 0) note_use(operand, user);
      }
    }
    for (Value value = 0; value < nodes_.size(); ++value) {
      if (circuit_.placements[value].stage != none) add_value(value);
    }
    if (!circuit_.graph.single_work_item) add_arrays();
    std::int64_t passing = 0;
    for (Index stage = 0; stage < circuit_.stages.size(); ++stage) {
      passing += passing_changes_[stage];
      add_stage(circuit_.stages[stage], passing);
    }
  }

private:
  // Such as `i + 1` or a change of width. It is cheaper to carry `i` alone, and to make them from it.
  bool is_made_where_used(const Node& node) const {
    if (node.kind != Kind::operation || node.operands[2] != no_value) return false;
    if (node.operands[1] != no_value && !nest_.is_fixed(node.operands[1])) return false;
    const CostClass cost = row_of(node.op).cost;
    return cost == CostClass::wiring || cost == CostClass::add || cost == CostClass::logic || cost == CostClass::shift;
  }

  Moment end_of(Index loop) const {
    const Index last = circuit_.loops[loop].last;
    return {last, circuit_.stages[last].latency};
  }

  void note_use(Value operand, Value user) {
    const Value value = sources_[operand];
    const Kind kind = nodes_[user].kind;
    Moment use{circuit_.placements[user].stage, circuit_.placements[user].start};
    Index loop = nest_.loop_of(user);
    if (circuit_.graph.single_work_item) {
      // A register holds what a loop does not change, and the next iteration takes its carries as they are made.
      if (kind == Kind::repeat || (kind == Kind::carry && nest_.holds(loop, value))) return;
      for (; !nest_.holds(loop, value); loop = circuit_.loops[loop].parent) use = {circuit_.loops[loop].first, 0};
    } else if (kind == Kind::repeat || kind == Kind::carry) {
      if (nest_.holds(loop, value)) use = end_of(loop);
    } else {
      // Each work-item takes its own values round with it.
      for (; !nest_.holds(loop, value); loop = circuit_.loops[loop].parent) use = end_of(loop);
    }
    if (use.first != none) last_uses_[value] = std::max(last_uses_[value], use);
  }

  void add_value(Value value) {
    const Placement& made = circuit_.placements[value];
    const auto [last_stage, used_at] = last_uses_[value];
    if (last_stage < made.stage || sources_[value] != value) return;
    const double ready = made.start + made.delay;
    const double wait = std::floor(used_at) - (last_stage == made.stage ? std::floor(ready) : 0);
    add_queue(bill_, std::max(wait, 0.0), bits_[value], nodes_[value].place);
    if (last_stage == made.stage) return;
    bill_.add(Part::staging_bit, bits_[value], nodes_[value].place);
    // What is loaded waits in its unit, and all else waits beside it.
    passing_changes_[made.stage + (made.unit == none ? 0 : 1)] += bits_[value];
    passing_changes_[last_stage] -= bits_[value];
  }

  // A work-item takes the arrays that it has in registers along, from their first access to their last.
  void add_arrays() {
    std::map<Index, std::pair<Index, Index>> spans;
    for (const Unit& unit : circuit_.units) {
      if (unit.style != Unit::Style::registers) continue;
      auto& [first, last] = spans.try_emplace(unit.memory, unit.stage, unit.stage).first->second;
      first = std::min(first, unit.stage);
      last = std::max(last, unit.stage);
      for (Index loop = circuit_.stages[unit.stage].loop; loop != none; loop = circuit_.loops[loop].parent) {
        first = std::min(first, circuit_.loops[loop].first);
        last = std::max(last, circuit_.loops[loop].last);
      }
    }
    for (const auto& [memory, span] : spans) {
      const std::uint64_t bits = 8 * circuit_.graph.memories[memory].bytes;
      passing_changes_[span.first] += bits;
      passing_changes_[span.second + 1] -= bits;
    }
  }

  void add_stage(const Stage& stage, std::uint64_t passing_bits) {
    const Value first = stage.nodes.empty() ? stage.barrier : stage.nodes.front();
    const std::uint32_t place = first == no_value ? circuit_.graph.place : nodes_[first].place;
    const Cycle depth = stage.barrier == no_value ? stage.depth : 2 * circuit_.max_group_size / circuit_.graph.lanes;
    bill_.add(stage.barrier == no_value ? Part::passing_bit : Part::barrier_bit, passing_bits, place);
    if (stage.loop != none && &stage == &circuit_.stages[circuit_.loops[stage.loop].first]) {
      bill_.add(Part::looping_bit, passing_bits, nodes_[circuit_.loops[stage.loop].node].place);
    }
    add_queue(bill_, depth, passing_bits, place);
  }

  Bill& bill_;
  const Circuit& circuit_;
  const std::vector<Node>& nodes_;
  const std::vector<std::uint8_t>& bits_;
  const Nest nest_;
  std::vector<Value> sources_;  // what travels in each value's place
  std::vector<Moment> last_uses_;
  std::vector<std::int64_t> passing_changes_;  // in the bits that pass right through a stage
};

}  // namespace

void add_pipeline(Bill& bill, const Circuit& circuit, const std::vector<std::uint8_t>& bits) {
  PipelineBill(bill, circuit, bits).add_all();
}

}  // namespace triveni::fpga
