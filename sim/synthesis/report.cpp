#include "sim/synthesis/report.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/synthesis/area.hpp"
#include "sim/synthesis/clock.hpp"
#include "sim/synthesis/nest.hpp"
#include "sim/synthesis/report_table.hpp"

namespace triveni::fpga {
namespace {

std::string size_text(std::uint64_t bytes) {
  return bytes >= kibibyte && bytes % kibibyte == 0 ? fmt::format("{} KiB", bytes / kibibyte)
                                                    : fmt::format("{} B", bytes);
}

Cells area_cells(const Resources& area) {
  return {with_commas(area.alms), with_commas(area.ram_blocks), with_commas(area.dsps)};
}

std::string kernel_heading(const Program& program, const Circuit& circuit) {
  const Kernel& graph = circuit.graph;
  const bool has_channels = std::ranges::any_of(graph.nodes, uses_channel, &Node::kind);
  std::string text = fmt::format("Kernel {} ({}): {}{}{}\n", graph.name, short_source(program, graph.place),
                                 graph.single_work_item ? "single work-item" : "NDRange",
                                 has_channels ? " with channels" : "", graph.autorun ? ", autorun" : "");
  Cycle depth = 0;
  for (const Stage& stage : circuit.stages) depth += stage.depth;
  text += "  " + counted(graph.compute_units, "compute unit");
  if (!graph.single_work_item) text += " of " + counted(graph.lanes, "lane");
  text += fmt::format(", {} deep", counted(depth, "cycle"));
  if (!graph.single_work_item && circuit.groups_in_flight != 0) {
    text += fmt::format(", with room for {} of {}", counted(circuit.groups_in_flight, "work-group"),
                        counted(circuit.max_group_size, "item"));
  }
  if (!circuit.lanes_refused.empty()) text += "\n  It has fewer lanes than it asks for: " + circuit.lanes_refused;
  return text + '\n';
}

std::string schedule_text(const Kernel& graph, const LoopCircuit& loop) {
  std::string text;
  if (loop.pipelined) {
    text = fmt::format("pipelined, interval {}", loop.interval);
  } else if (graph.single_work_item) {
    text = "not pipelined";
  } else {
    text =
        loop.limit == 0 ? "shared by work-items" : "shared by up to " + counted(loop.limit * graph.lanes, "work-item");
  }
  return loop.cause.empty() ? text : text + ": " + loop.cause;
}

std::string loop_table(const Program& program, const Circuit& circuit) {
  const Kernel& graph = circuit.graph;
  LineTable table(program, {"Loop", "Unrolled", "Latency", "Schedule"}, "<>><");
  for (const LoopCircuit& loop : circuit.loops) {
    const Node& node = graph.nodes[loop.node];
    const std::uint32_t unrolled = graph.loops[node.immediate].unrolled;
    table.add(node.place, {unrolled > 1 ? std::to_string(unrolled) : "no", std::to_string(loop.latency),
                           schedule_text(graph, loop)});
  }
  for (const UnrolledLoop& loop : graph.unrolled_loops) {
    table.add(loop.place, {std::to_string(loop.trips), "", loop.asked ? "fully unrolled" : "fully unrolled, unasked"});
  }
  return table.text();
}

// Where iterations wait for an inner loop of an earlier one, which the interval does not tell.
std::string serial_table(const Program& program, const Circuit& circuit) {
  LineTable table(program, {"Serial region", "In loop", "Iterations", "Cause"}, "<<><");
  for (const LoopCircuit& loop : circuit.loops) {
    for (const Interlock& interlock : loop.interlocks) {
      const bool spans_loop = std::ranges::any_of(circuit.loops, [&](const LoopCircuit& inner) {
        return inner.first > loop.first && inner.last >= interlock.gate && inner.first <= interlock.release;
      });
      if (!spans_loop) continue;
      table.add(interlock.place, {short_source(program, circuit.graph.nodes[loop.node].place),
                                  fmt::format("{} at a time", interlock.distance), interlock.cause});
    }
  }
  return table.text();
}

std::string shift_register_table(const Program& program, const Circuit& circuit) {
  LineTable table(program, {"Shift register", "Length", "Bits", "Taps"}, "<>>>");
  for (const ShiftRegister& shift : circuit.shift_registers) {
    table.add(shift.place, {std::to_string(shift.length), std::to_string(shift.bits), std::to_string(shift.taps)});
  }
  return table.text();
}

std::string style_text(const Unit& unit) {
  switch (unit.style) {
    case Unit::Style::burst_coalesced: return "burst-coalesced";
    case Unit::Style::cached: return fmt::format("burst-coalesced, with a cache of {}", size_text(unit.cache_bytes));
    case Unit::Style::streaming: return "streaming";
    case Unit::Style::pipelined: return "pipelined";
    case Unit::Style::atomic: return "atomic";
    case Unit::Style::constant_cache: return "constant cache";
    case Unit::Style::stall_free: return "on chip, never stalls";
    case Unit::Style::arbitrated: return "on chip, arbitrated";
    case Unit::Style::registers: return "registers";
  }
  return "";
}

std::string access_table(const Program& program, const Circuit& circuit) {
  LineTable table(program, {"Access", "Kind", "Memory", "Width", "Unit"}, "<<<><");
  for (const Unit& unit : circuit.units) {
    std::string style = style_text(unit);
    if (!unit.aligned && is_off_chip(circuit.graph.memories[unit.memory])) style += ", non-aligned";
    if (unit.acknowledged) style += ", write-acknowledged";
    if (unit.accesses.size() > 1) style += fmt::format(", {} accesses as one", unit.accesses.size());
    const char* const writing = unit.kind == Kind::store ? "store" : "atomic";
    table.add(circuit.graph.nodes[unit.accesses.front()].place,
              {unit.kind == Kind::load ? "load" : writing, circuit.graph.memories[unit.memory].name,
               size_text(unit.bytes), style});
  }
  return table.text();
}

std::string layout_text(const Ram& ram) {
  if (ram.in_registers) return "registers";
  std::string text = fmt::format("{} {} wide", counted(ram.banks, "bank"), size_text(ram.bank_bytes));
  if (ram.pumps > 1) text += ", double-pumped";
  if (ram.replicas > 1) text += fmt::format(", {} replicas for its readers", ram.replicas);
  if (ram.private_copies > 1) text += fmt::format(", {} private copies", ram.private_copies);
  return ram.arbitrated ? text + ", arbitrated" : text;
}

std::string memory_table(const Program& program, const Circuit& circuit) {
  LineTable table(program, {"Memory", "Name", "Size", "Read ports", "Write ports", "Layout"}, "<<>>><");
  for (std::size_t i = 0; i < circuit.rams.size(); ++i) {
    const Ram& ram = circuit.rams[i];
    const Memory& memory = circuit.graph.memories[i];
    if (ram.bytes == 0) continue;
    table.add(memory.place, {memory.name, size_text(ram.bytes), std::to_string(ram.reads), std::to_string(ram.writes),
                             layout_text(ram)});
  }
  return table.text();
}

std::string line_area_table(const Design& design, const Circuit& circuit, const Cells& quotes) {
  const Family family = design.target.family;
  LineTable table(design.program, {"Area", "ALMs", "RAMs", "DSPs", ""}, "<>>><");
  for (const auto& [place, area] : bill_of(circuit, family).price_by_place(family)) {
    if (std::max({area.alms, area.ram_blocks, area.dsps}) <= 0.5) continue;
    Cells cells = area_cells(area);
    cells.push_back(quotes[place]);
    table.add(place, std::move(cells));
  }
  return table.text();
}

std::string kernel_section(const Design& design, const Circuit& circuit, const Cells& quotes) {
  const Program& program = design.program;
  return kernel_heading(program, circuit) + loop_table(program, circuit) + serial_table(program, circuit) +
         shift_register_table(program, circuit) + access_table(program, circuit) + memory_table(program, circuit) +
         line_area_table(design, circuit, quotes) + '\n';
}

std::string channel_section(const Design& design) {
  const std::vector<Channel>& channels = design.program.channels;
  if (channels.empty()) return "";
  std::vector<std::string> writers(channels.size(), "nothing");
  std::vector<std::string> readers = writers;
  for (const Circuit& circuit : design.circuits) {
    for (const Node& node : circuit.graph.nodes) {
      if (is_channel_write(node.kind)) writers[node.immediate] = circuit.graph.name;
      if (is_channel_read(node.kind)) readers[node.immediate] = circuit.graph.name;
    }
  }
  LineTable table(design.program, {"Channel", "Name", "Bits", "Depth asked", "Built", "From", "To"}, "<<>>><<");
  for (std::size_t i = 0; i < channels.size(); ++i) {
    const Channel& channel = channels[i];
    table.add(channel.place,
              {channel.name.substr(0, channel.name.find('[')), std::to_string(channel.bits),
               std::to_string(channel.depth), std::to_string(design.channel_depths[i]), writers[i], readers[i]});
  }
  return "Channels\n" + table.text() + '\n';
}

std::string total_section(const Design& design) {
  const Target& target = design.target;
  std::vector<Cells> rows{{"", "ALMs", "RAMs", "DSPs"}};
  Resources unexplained = design.area;
  const auto add_row = [&](const std::string& name, const Resources& area) {
    unexplained += area * -1;
    rows.push_back(area_cells(area));
    rows.back().insert(rows.back().begin(), name);
  };
  // The copies of an autorun kernel are neighbours of one name.
  Resources copies;
  for (auto circuit = design.circuits.begin(); circuit != design.circuits.end(); ++circuit) {
    copies += circuit->area;
    if (circuit + 1 != design.circuits.end() && circuit[1].graph.name == circuit->graph.name) continue;
    add_row("kernel " + circuit->graph.name, copies);
    copies = {};
  }
  const Bill shared = shared_bill_of(design);
  if (!shared.items.empty()) add_row("interconnect and channels", whole(shared.price(target.family)));
  add_row("board interface", target.board_interface);
  if (unexplained.ram_blocks != 0 || unexplained.dsps != 0) add_row("traded by the fitter", Resources(unexplained));
  add_row("total", design.area);
  add_row("the chip has", target.capacity);
  Cells& used = rows.emplace_back(Cells{"used"});
  for (const ResourceKind& kind : resource_kinds) {
    const double present = target.capacity.*kind.member;
    used.push_back(present == 0 ? "-" : fmt::format("{:.0f}%", 100 * design.area.*kind.member / present));
  }
  const char* const family = target.family == Family::stratix_v ? "Stratix V" : "Arria 10";
  return fmt::format("Estimated area on {}\n\n{}\n", family, columns(rows, "<>>>"));
}

std::string clock_section(const Design& design) {
  const double megahertz = design.clock_hertz / 1e6;
  if (design.target.clock_hertz != 0) {
    return fmt::format("Clock: {:g} MHz, as set; the estimate is {:g} MHz\n", megahertz, reachable_hertz(design) / 1e6);
  }
  std::vector<Cells> rows;
  for (const PathDelay& delay : critical_path(design)) {
    if (delay.nanoseconds() < 0.005) continue;
    rows.push_back({fmt::format("{:.2f} ns", delay.nanoseconds()), std::string(delay.cause)});
  }
  return fmt::format("Estimated clock: {:g} MHz\n\n{}", megahertz, columns(rows, "><"));
}

}  // namespace

std::string report(const Design& design, const std::map<std::string, std::string>& sources) {
  const Cells quotes = quote_places(design.program, sources);
  // Each with the number of an autorun kernel's copies that it describes.
  std::vector<std::pair<std::string, std::uint64_t>> sections;
  for (const Circuit& circuit : design.circuits) {
    std::string section = kernel_section(design, circuit, quotes);
    if (sections.empty() || sections.back().first != section) sections.emplace_back(std::move(section), 0);
    ++sections.back().second;
  }
  std::string text;
  for (auto& [section, copies] : sections) {
    if (copies > 1) section.insert(section.find('\n'), fmt::format("; each of {} copies", copies));
    text += section;
  }
  return text + channel_section(design) + total_section(design) + clock_section(design);
}

}  // namespace triveni::fpga
