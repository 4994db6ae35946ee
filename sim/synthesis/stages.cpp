#include "sim/synthesis/stages.hpp"

#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <boost/graph/strong_components.hpp>

namespace triveni::fpga {
namespace {

// Members are grouped by the cycles of dependences that they lie on. A group depends only on earlier ones.
std::vector<std::vector<Index>> find_cycles(StagedBody& body) {
  std::vector<std::pair<Index, Index>> edges;
  edges.reserve(body.dependences.size());
  for (const Dependence& dependence : body.dependences) edges.emplace_back(dependence.to, dependence.from);
  const boost::compressed_sparse_row_graph<> graph(boost::edges_are_sorted, edges.begin(), edges.end(),
                                                   body.members.size());
  body.cycle_of.resize(body.members.size());
  std::vector<std::vector<Index>> cycles(strong_components(
      graph, boost::make_iterator_property_map(body.cycle_of.begin(), get(boost::vertex_index, graph))));
  for (Index member = 0; member < body.members.size(); ++member) cycles[body.cycle_of[member]].push_back(member);
  return cycles;
}

// A level is a stage, counted among the body's own.
class Leveller {
public:
  Leveller(const Kernel& graph, const Analysis& analysis, const StagedBody& body)
      : graph_(graph), analysis_(analysis), body_(body), levels_(body.members.size()) {}

  std::vector<Index> level(const std::vector<std::vector<Index>>& cycles) {
    for (const std::vector<Index>& cycle : cycles) place(cycle);
    return levels_;
  }

  // Whether it is known to have finished only when its token has left the stage.
  bool finishes_late(Index member) const {
    const Value value = body_.members[member];
    const Node& node = graph_.nodes[value];
    if (!is_access(node.kind)) return divides(member);
    return node.kind == Kind::store ? analysis_.acknowledged[value] : is_off_chip(memory_of(graph_, node));
  }

private:
  bool divides(Index member) const { return divides_body(graph_, body_.members[member]); }

  Index step(const Dependence& dependence) const {
    if (divides(dependence.from)) return 1;
    const bool waits = dependence.through != Dependence::Through::order && !divides(dependence.to);
    return waits && finishes_late(dependence.from) ? 1 : 0;
  }

  auto dependences_of(Index member) const {
    return std::ranges::equal_range(body_.dependences, member, {}, &Dependence::to);
  }

  // Each as early as it can be. A cycle stays in one stage if it can, where its iterations are in order for free.
  void place(const std::vector<Index>& cycle) {
    bool must_split = false;
    Index highest = 0;
    for (const Index member : cycle) {
      for (const Dependence& dependence : dependences_of(member)) {
        const bool is_inside = body_.cycle_of[dependence.from] == body_.cycle_of[member];
        must_split = must_split || (is_inside && step(dependence) > 0);
        if (is_inside && dependence.distance > 0) continue;
        levels_[member] = std::max(levels_[member], levels_[dependence.from] + step(dependence));
      }
      highest = std::max(highest, levels_[member]);
    }
    if (must_split) return;
    for (const Index member : cycle) levels_[member] = highest;
  }

  const Kernel& graph_;
  const Analysis& analysis_;
  const StagedBody& body_;
  std::vector<Index> levels_;
};

class StageCutter {
public:
  StageCutter(Circuit& circuit, const Analysis& analysis)
      : circuit_(circuit), graph_(circuit.graph), analysis_(analysis), bodies_(analysis.nest.loops().size() + 1) {}

  std::vector<StagedBody> cut() && {
    circuit_.placements.resize(graph_.nodes.size());
    for (const Nest::Span& span : analysis_.nest.loops())
      circuit_.loops.push_back({span.first, span.last, span.parent});
    cut_body(none);
    return std::move(bodies_);
  }

private:
  // The later a carry is read, the less the next iteration has to wait for it.
  void read_carries_late(const Body& body, std::vector<Index>& levels) const {
    if (!graph_.single_work_item || body.loop == none) return;
    std::vector<Index> first_use(levels.size(), none);
    for (const Dependence& dependence : body.dependences) {
      const Index level = dependence.distance > 0 ? levels[dependence.from] : levels[dependence.to];
      first_use[dependence.from] = std::min(first_use[dependence.from], level);
    }
    const Value again = graph_.nodes[circuit_.loops[body.loop].repeat].operands[0];
    for (Index member = 0; member < levels.size(); ++member) {
      const Value value = body.members[member];
      if (graph_.nodes[value].kind == Kind::carry && first_use[member] != none && value != again) {
        levels[member] = first_use[member];
      }
    }
  }

  void cut_body(Index loop) {
    StagedBody& body = bodies_[loop == none ? bodies_.size() - 1 : loop];
    body = {find_dependences(graph_, analysis_.nest, analysis_.addresses, loop)};
    Leveller leveller(graph_, analysis_, body);
    std::vector<Index> levels = leveller.level(find_cycles(body));
    read_carries_late(body, levels);

    std::vector<std::vector<Value>> members_at(1);
    std::vector<Index> ready_levels;
    for (Index member = 0; member < levels.size(); ++member) {
      // Work-items wait for nothing after their last access, but the next iteration of a pipelined loop may.
      const bool is_awaited = graph_.single_work_item || divides_body(graph_, body.members[member]);
      ready_levels.push_back(levels[member] + (is_awaited && leveller.finishes_late(member) ? 1 : 0));
      if (ready_levels.back() >= members_at.size()) members_at.resize(ready_levels.back() + 1);
      members_at[levels[member]].push_back(body.members[member]);
    }
    std::vector<Index> stages;
    stages.reserve(members_at.size());
    for (const std::vector<Value>& members : members_at) stages.push_back(add_stage(loop, members));
    for (Index member = 0; member < levels.size(); ++member) {
      body.stage_of.push_back(stages[levels[member]]);
      body.ready_in.push_back(stages[ready_levels[member]]);
    }
    if (loop == none) return;
    circuit_.loops[loop].first = stages.front();
    circuit_.loops[loop].last = stages.back();
  }

  // With the stages of the inner loop or barrier that follows it.
  Index add_stage(Index loop, const std::vector<Value>& members) {
    const Index stage = circuit_.stages.size();
    circuit_.stages.push_back({loop});
    Value divider = no_value;
    for (const Value member : members) {
      if (divides_body(graph_, member)) {
        divider = member;
      } else {
        circuit_.stages[stage].nodes.push_back(member);
        circuit_.placements[member].stage = stage;
      }
    }
    if (divider == no_value) return stage;
    if (graph_.nodes[divider].kind == Kind::loop) {
      cut_body(analysis_.nest.loop_of(divider + 1));
    } else {
      circuit_.stages.push_back({.loop = loop, .barrier = divider});
    }
    return stage;
  }

  Circuit& circuit_;
  const Kernel& graph_;
  const Analysis& analysis_;
  std::vector<StagedBody> bodies_;
};

}  // namespace

std::vector<StagedBody> cut_into_stages(Circuit& circuit, const Analysis& analysis) {
  return StageCutter(circuit, analysis).cut();
}

}  // namespace triveni::fpga
