// The steps of a stage that are no operators: accesses, channels and shift registers.
//
// Each has its predicate in wire `a`. An access has its address in wire `b`, plus a constant that it holds in whichever
// of `c` and `result` it has no other use for.
#pragma once

#include "models/fpga/channel.hpp"
#include "models/fpga/load_store_unit.hpp"
#include "models/fpga/station.hpp"

namespace triveni::fpga {

// The context is a LoadStoreUnit for global memory, and else a Station::Window.
StepFunction load_step(Space space, unsigned bits);
StepFunction store_step(Space space, unsigned bits);

// Its operand is in wire `c`.
struct AtomicSite {
  Atomic operation;
  unsigned bits;
  std::uint32_t expected_wire;
  LoadStoreUnit* unit;
  Station::Window* window;  // if there is no unit
};
const Step* atomic_step(const Step* step, std::uint64_t* wires);

// Holds the station for another cycle if a wide access, from the address in wire `b`, lies across two of its words.
struct WideSite {
  Station& station;
  std::uint64_t bytes;
  std::uint64_t word_bytes;
};
const Step* split_step(const Step* step, std::uint64_t* wires);

// Tells a LoadStoreUnit of the first token of each work-group. Wire `a` has the token's number.
const Step* group_start_step(const Step* step, std::uint64_t* wires);

// Books a port of the bank that wire `b` addresses.
struct ArbitratedSite {
  Station& station;
  const Context& context;
  std::uint32_t bank_bytes;
  std::span<Time> banks_free_at;
  Time occupancy;
  Stall& stall;
};
const Step* arbitrate_step(const Step* step, std::uint64_t* wires);

// A read leaves the element in the wires after `result`.
struct ChannelSite {
  Station& station;
  ChannelQueue& queue;
  const Channel& channel;
  Stall& stall;
  bool waits;
  Cycle delay;
  std::vector<std::uint32_t> word_wires;  // of a write
};
const Step* channel_read_step(const Step* step, std::uint64_t* wires);
const Step* channel_write_step(const Step* step, std::uint64_t* wires);

// A shift register is a ring of wires from `c` on. Wire `a` has the iteration's number, and `b` the initial value
// for a tap or the new one for a shift.
struct RingShape {
  std::uint64_t length;
  std::uint64_t mask;
};
const Step* ring_tap_step(const Step* step, std::uint64_t* wires);
const Step* ring_shift_step(const Step* step, std::uint64_t* wires);

const Step* last_step(const Step* step, std::uint64_t* wires);

}  // namespace triveni::fpga
