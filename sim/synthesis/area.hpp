// A design's area is a bill: so many of each part, at the price that the part has in the chip's family.
#pragma once

#include <map>
#include <vector>

#include "sim/synthesis/design.hpp"

namespace triveni::fpga {

struct ResourceKind {
  std::string_view name;
  double Resources::* member;
};
inline constexpr std::array<ResourceKind, 3> resource_kinds{
    {{"ALMs", &Resources::alms}, {"RAM blocks", &Resources::ram_blocks}, {"DSP blocks", &Resources::dsps}}};

enum class Part : std::uint8_t {
  // Operators. One of a float is that of single precision.
  logic_bit,
  adder_bit,
  multiplier,  // of 18 by 18 bits
  constant_multiplier,
  divider,  // of 32 bits
  float_adder,
  hard_float_adder,
  float_multiplier,
  float_comparator,
  float_divider,
  square_root,
  float_converter,
  exponential,
  // What carries values from one operator to the next.
  register_bit,
  carry_bit,
  staging_bit,
  passing_bit,
  looping_bit,  // where new work-items and those that go round meet
  barrier_bit,
  fifo_bit,  // of width, in logic
  fifo_block,
  ram_block,
  // Global memory.
  burst_load,
  burst_store,
  streaming_load,
  pipelined_unit,
  atomic_unit,
  unit_byte,  // of a unit's width
  aligner_byte,
  acknowledger,
  cache,
  interconnect,
  interconnect_port,
  constant_cache,
  constant_port,
  // Memory on the chip.
  port_bit,
  pumped_block,  // what a second clock adds
  arbiter_bit,
  // Control.
  stage,
  loop,
  barrier,
  channel,
  compute_unit,
  dispatcher,
  count,
};

struct Item {
  Part part{};
  double count = 0;
  std::uint32_t place = 0;
};

struct Bill {
  std::vector<Item> items;

  void add(Part part, double count, std::uint32_t place) {
    if (count > 0) items.push_back({part, count, place});
  }
  Resources price(Family family) const;
  std::map<std::uint32_t, Resources> price_by_place(Family family) const;
};

// A figure that differs between the families.
template <typename Figure>
struct ByFamily {
  Figure stratix_v{};
  Figure arria_10{};

  Figure of(Family family) const { return family == Family::stratix_v ? stratix_v : arria_10; }
};

ByFamily<Resources> price_of(Part part);
// Rounded up.
Resources whole(const Resources& area);

// Of a kernel, with all its compute units.
Bill bill_of(const Circuit& circuit, Family family);
// Of what the kernels share, but for the board's interface.
Bill shared_bill_of(const Design& design);

// For each node, the bits of its result that need wires: those that can vary, and that something reads.
std::vector<std::uint8_t> wired_bits(const Circuit& circuit);
// How many of an operand's low bits a node reads, if `wanted` of its own are read.
unsigned bits_read(const Circuit& circuit, Value user, int operand, unsigned wanted);

// The places in an array of registers that a unit may reach.
double choices_of(const Circuit& circuit, const Unit& unit);
// The blocks of all copies of an array.
double ram_blocks_of(const Ram& ram);
// The 20 kbit blocks of a memory with one port to read and one to write.
double ram_blocks_for(std::uint64_t words, std::uint64_t bits);
// A FIFO or a delay line, in whichever of registers, logic and RAM blocks suits its depth.
void add_queue(Bill& bill, std::uint64_t depth, std::uint64_t bits, std::uint32_t place);
void add_datapath(Bill& bill, const Circuit& circuit, const std::vector<std::uint8_t>& bits, Family family);
void add_pipeline(Bill& bill, const Circuit& circuit, const std::vector<std::uint8_t>& bits);
void add_memory_system(Bill& bill, const Circuit& circuit);

}  // namespace triveni::fpga
