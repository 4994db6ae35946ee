#include "sim/synthesis/clock.hpp"

#include <algorithm>
#include <cmath>

#include "sim/synthesis/area.hpp"
#include "sim/synthesis/nest.hpp"

namespace triveni::fpga {
namespace {

// The flip-flops that one stall signal must reach.
double widest_stall(const Circuit& circuit) {
  double bits = 0;
  for (const Stage& stage : circuit.stages) bits = std::max<double>(bits, stage.live_bits);
  for (std::size_t i = 0; i < circuit.rams.size(); ++i) {
    if (circuit.rams[i].in_registers) bits += 8.0 * circuit.graph.memories[i].bytes;
  }
  return bits;
}

// In bits of an index, beyond the two that one look-up table decodes.
double deepest_multiplexer(const Circuit& circuit) {
  constexpr double one_table = 4;
  double choices = one_table;
  for (const Unit& unit : circuit.units) {
    if (unit.style == Unit::Style::registers) choices = std::max(choices, choices_of(circuit, unit));
  }
  return std::log2(choices / one_table);
}

// The blocks among which a port of a double-pumped memory must choose in half a cycle.
double deepest_pumped_bank(const Circuit& circuit) {
  double blocks = 0;
  for (const Ram& ram : circuit.rams) {
    if (ram.pumps > 1) blocks = std::max(blocks, ram_blocks_of(ram) / ram.banks / ram.replicas);
  }
  return blocks;
}

// In cycles. Registers cannot cut the logic from one iteration's carry to the next one's without raising the interval.
double longest_feedback(const Circuit& circuit) {
  if (!circuit.graph.single_work_item) return 0;
  const std::vector<Node>& nodes = circuit.graph.nodes;
  std::vector<double> since_carry(nodes.size(), -HUGE_VAL);
  for (Value value = 0; value < nodes.size(); ++value) {
    const double delay = circuit.placements[value].delay;
    if (nodes[value].kind == Kind::carry) since_carry[value] = 0;
    if (nodes[value].kind != Kind::operation || delay >= 1) continue;
    for_each_operand(nodes[value], [&](Value operand) {
      since_carry[value] = std::max(since_carry[value], since_carry[operand] + delay);
    });
  }
  double longest = 0;
  for (const Node& node : nodes) {
    if (node.kind == Kind::carry) longest = std::max(longest, since_carry[node.operands[1]]);
  }
  return longest;
}

template <typename Measure>
double worst(const Design& design, Measure measure) {
  double most = 0;
  for (const Circuit& circuit : design.circuits) most = std::max<double>(most, measure(circuit));
  return most;
}

template <typename Condition>
double count_units(const Design& design, Condition condition) {
  double count = 0;
  for (const Circuit& circuit : design.circuits) {
    count += circuit.graph.compute_units * static_cast<double>(std::ranges::count_if(circuit.units, condition));
  }
  return count;
}

double period_of(const std::vector<PathDelay>& path) {
  double nanoseconds = 0;
  for (const PathDelay& delay : path) nanoseconds += delay.nanoseconds();
  return nanoseconds;
}

}  // namespace

std::vector<PathDelay> critical_path(const Design& design) {
  const auto share = [&](double Resources::* resource) {
    return std::min(1.0, design.area.*resource / std::max(1.0, design.target.capacity.*resource));
  };
  const auto with_style = [&](Unit::Style style) {
    return count_units(design, [&](const Unit& unit) { return unit.style == style; });
  };
  const double global_units = count_units(design, [](const Unit& unit) { return unit.style <= Unit::Style::atomic; });
  const double acknowledged = count_units(design, &Unit::acknowledged);
  const double has_work_items = worst(design, [](const Circuit& circuit) { return !circuit.graph.single_work_item; });

  // A wire grows with the root of the area that it crosses, and a tree of logic with the logarithm of its leaves.
  std::vector<PathDelay> path;
  const auto add = [&](std::string_view cause, double amount, ByFamily<double> nanoseconds_each) {
    path.push_back({cause, amount, nanoseconds_each.of(design.target.family)});
  };
  add("a register, logic and short wires", 1, {2.8, 2.9});
  add("crowded logic", std::pow(share(&Resources::alms), 2), {0.49, 0.4});
  add("wires to the RAM blocks in use", share(&Resources::ram_blocks), {1.7, 0.41});
  add("wires to the DSP blocks in use", share(&Resources::dsps), {0.13, 0.17});
  add("the stall signal of the widest stage", std::sqrt(worst(design, widest_stall)), {0.001, 0.0075});
  add("the largest double-pumped memory", std::sqrt(worst(design, deepest_pumped_bank)), {0.17, 0.07});
  add("indexing an array in registers", worst(design, deepest_multiplexer), {0.5, 0.1});
  add("logic from one iteration to the next", std::log2(std::max(1.0, worst(design, longest_feedback))), {0.2, 0.11});
  add("arbitration for global memory", std::log2(1 + global_units), {0.025, 0.054});
  add("arbitration for memory on the chip", std::log2(1 + with_style(Unit::Style::arbitrated)), {0.025, 0.018});
  add("ports of the constant cache", std::sqrt(with_style(Unit::Style::constant_cache)), {0.14, 0.33});
  add("stores that are waited for", std::min(1.0, acknowledged), {0.41, 0.35});
  add("dispatch of work-items", has_work_items, {0.15, 0.11});
  constexpr ByFamily<double> shortest_period{3.29, 2.42};
  path.push_back({"to reach the shortest period of any built design",
                  std::max(0.0, shortest_period.of(design.target.family) - period_of(path)), 1});
  return path;
}

std::uint64_t reachable_hertz(const Design& design) {
  constexpr std::uint64_t megahertz = 1'000'000;
  return std::llround(1000 / period_of(critical_path(design))) * megahertz;
}

}  // namespace triveni::fpga
