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
    for (Value user = 0; user < nodes_.size(); ++user) {
      for_each_operand(nodes_[user], [&](Value value) { note_use(value, user); });
    }
    for (Value value = 0; value < nodes_.size(); ++value) {
      if (circuit_.placements[value].stage != none) add_value(value);
    }
    std::int64_t passing = 0;
    for (Index stage = 0; stage < circuit_.stages.size(); ++stage) {
      passing += passing_changes_[stage];
      add_stage(circuit_.stages[stage], passing);
    }
  }

private:
  // A change of width is no new wire, so its users are its operand's.
  Value source_of(Value value) const {
    while (nodes_[value].kind == Kind::operation && row_of(nodes_[value].op).cost == CostClass::wiring &&
           nodes_[value].operands[1] == no_value) {
      value = nodes_[value].operands[0];
    }
    return value;
  }

  Moment end_of(Index loop) const {
    const Index last = circuit_.loops[loop].last;
    return {last, circuit_.stages[last].latency};
  }

  void note_use(Value operand, Value user) {
    const Value value = source_of(operand);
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
    if (last_stage < made.stage || source_of(value) != value) return;
    const double ready = made.start + made.delay;
    const double wait = std::floor(used_at) - (last_stage == made.stage ? std::floor(ready) : 0);
    add_queue(bill_, std::max(wait, 0.0), bits_[value], nodes_[value].place);
    if (last_stage == made.stage) return;
    bill_.add(Part::staging_bit, bits_[value], nodes_[value].place);
    // What is loaded waits in its unit, and all else waits beside it.
    passing_changes_[made.stage + (made.unit == none ? 0 : 1)] += bits_[value];
    passing_changes_[last_stage] -= bits_[value];
  }

  void add_stage(const Stage& stage, std::uint64_t passing_bits) {
    const Value first = stage.nodes.empty() ? stage.barrier : stage.nodes.front();
    const std::uint32_t place = first == no_value ? circuit_.graph.place : nodes_[first].place;
    const Cycle depth = stage.barrier == no_value ? stage.depth : 2 * circuit_.max_group_size / circuit_.graph.lanes;
    bill_.add(Part::passing_bit, passing_bits, place);
    add_queue(bill_, depth, passing_bits, place);
  }

  Bill& bill_;
  const Circuit& circuit_;
  const std::vector<Node>& nodes_;
  const std::vector<std::uint8_t>& bits_;
  const Nest nest_;
  std::vector<Moment> last_uses_;
  std::vector<std::int64_t> passing_changes_;  // in the bits that pass right through a stage
};

}  // namespace

void add_pipeline(Bill& bill, const Circuit& circuit, const std::vector<std::uint8_t>& bits) {
  PipelineBill(bill, circuit, bits).add_all();
}

}  // namespace triveni::fpga
