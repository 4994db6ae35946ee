#include "sim/fpga/listing.hpp"

#include <fmt/format.h>

#include <array>
#include <utility>

namespace triveni::fpga {
namespace {

// The words are in the order of the enumeration.
std::string_view word_for(auto value, std::initializer_list<std::string_view> words) {
  return words.begin()[static_cast<std::size_t>(value)];
}

// Those of the remarks that hold, each after a comma.
std::string remarks(std::initializer_list<std::pair<bool, std::string>> all) {
  std::string text;
  for (const auto& [holds, remark] : all) text += holds ? ", " + remark : "";
  return text;
}

std::pair<bool, std::string> amount(std::string_view name, std::uint64_t number, std::uint64_t usual = 0) {
  return {number != usual, fmt::format("{} {}", name, number)};
}

std::string query_text(std::uint64_t query) {
  if (query >= query_dimensions) return query == query_data ? "data" : "dimensions";
  return fmt::format("{}({})", word_for(query / 3, {"local_id", "group_id", "local_size", "global_size", "groups"}),
                     query % 3);
}

std::string loop_text(const Kernel& kernel, const Loop& loop) {
  std::string text = "loop" + remarks({amount("trips", loop.trips),
                                       amount("unrolled", loop.unrolled, 1),
                                       amount("ii", loop.interval),
                                       amount("max_concurrency", loop.max_concurrency),
                                       {loop.pipelining_disabled, "not pipelined"}});
  for (const auto& [memory, length] : loop.independent) {
    text += fmt::format(", ivdep{}{}", memory ? fmt::format(" array({})", kernel.memories[*memory].name) : "",
                        length != 0 ? fmt::format(" safelen({})", length) : "");
  }
  return text;
}

std::string access_text(const Kernel& kernel, const Node& node) {
  const Access& access = kernel.accesses[node.immediate];
  std::string text = node.kind == Kind::load ? "load" : "store";
  if (node.kind == Kind::atomic) {
    text = fmt::format("atomic_{}",
                       word_for(access.atomic, {"exchange", "compare_exchange", "add", "subtract", "and", "or", "xor",
                                                "minimum_signed", "maximum_signed", "minimum", "maximum"}));
  }
  return fmt::format("{}{}{} {}", access.is_volatile ? "volatile " : "",
                     word_for(access.hint, {"", "pipelined ", "prefetching ", "burst_coalesced ", "cached "}), text,
                     kernel.memories[access.memory].name);
}

// All but its operands.
std::string node_text(const Program& program, const Kernel& kernel, const Node& node) {
  switch (node.kind) {
    case Kind::constant: return fmt::format(fmt::runtime(node.immediate <= 9999 ? "{}" : "{:#x}"), node.immediate);
    case Kind::argument: return fmt::format("argument at {}", node.immediate);
    case Kind::query: return query_text(node.immediate);
    case Kind::operation: return std::string(row_of(node.op).name);
    case Kind::load:
    case Kind::store:
    case Kind::atomic: return access_text(kernel, node);
    case Kind::fence:
    case Kind::barrier:
      return (node.kind == Kind::fence ? "fence" : "barrier") +
             remarks({{(node.immediate & fenced_local) != 0, "local"},
                      {(node.immediate & fenced_global) != 0, "global"},
                      {(node.immediate & fenced_channels) != 0, "channels"}});
    case Kind::read: return "read " + program.channels[node.immediate].name;
    case Kind::try_read: return "try_read " + program.channels[node.immediate].name;
    case Kind::write: return "write " + program.channels[node.immediate].name;
    case Kind::try_write: return "try_write " + program.channels[node.immediate].name;
    case Kind::unpack: return fmt::format("word {} of", node.immediate);
    case Kind::pack: return "pack";
    case Kind::loop: return loop_text(kernel, kernel.loops[node.immediate]);
    case Kind::carry: return "carry";
    case Kind::repeat: return "repeat";
  }
  return "";
}

std::string memory_text(const Memory& memory) {
  return fmt::format("  {} {}{}\n", word_for(memory.space, {"global", "local", "private"}), memory.name,
                     remarks({amount("bytes", memory.bytes),
                              {memory.is_restricted, "restrict"},
                              {memory.is_constant, memory.is_table ? "table" : "constant"},
                              {memory.storage == Memory::Storage::ram, "memory"},
                              {memory.storage == Memory::Storage::registers, "register"},
                              amount("numbanks", memory.banks),
                              amount("bankwidth", memory.bank_bytes),
                              amount("pumps", memory.pumps),
                              amount("numreadports", memory.read_ports),
                              amount("numwriteports", memory.write_ports)}));
}

// A constant is written where it is used.
std::string kernel_text(const Program& program, const Kernel& kernel) {
  std::string text = fmt::format("kernel {}{}\n", kernel.name,
                                 remarks({{true, kernel.single_work_item ? "single work-item" : "NDRange"},
                                          {kernel.autorun, "autorun"},
                                          amount("lanes", kernel.lanes, 1),
                                          amount("compute units", kernel.compute_units, 1)}));
  for (const Memory& memory : kernel.memories) text += memory_text(memory);
  std::size_t indent = 2;
  for (Value at = 0; at < kernel.nodes.size(); ++at) {
    const Node& node = kernel.nodes[at];
    if (node.kind == Kind::constant) continue;
    if (node.kind == Kind::repeat) indent -= 2;
    std::string line(indent, ' ');
    if (node.bits != 0) line += fmt::format("%{}:{} = ", at, node.bits);
    line += node_text(program, kernel, node);
    for (const Value operand : node.operands) {
      if (operand == no_value) continue;
      const Node& source = kernel.nodes[operand];
      line += source.kind == Kind::constant ? ' ' + node_text(program, kernel, source) : fmt::format(" %{}", operand);
    }
    text += node.place == 0 ? line + '\n' : fmt::format("{:<64} // {}\n", line, program.source_of(node.place));
    if (node.kind == Kind::loop) indent += 2;
  }
  return text;
}

}  // namespace

std::string listing_of(const Program& program, std::string_view only) {
  std::string text;
  for (const Channel& channel : program.channels) {
    text += fmt::format("channel {}{}\n", channel.name,
                        remarks({amount("bits", channel.bits), amount("depth", channel.depth)}));
  }
  for (const Kernel& kernel : program.kernels) {
    if (only.empty() || only == kernel.name) text += (text.empty() ? "" : "\n") + kernel_text(program, kernel);
  }
  return text;
}

}  // namespace triveni::fpga
