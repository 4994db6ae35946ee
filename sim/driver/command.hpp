// The device-neutral commands that an API hands to the driver, and that a trace stores.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "sim/isa/aql.hpp"
#include "sim/system/device_kind.hpp"
#include "sim/x86/processor.hpp"

namespace triveni::driver {

// Commands are numbered from 1 in the order they are submitted.
using CommandId = std::uint64_t;

using triveni::DeviceKind;

// A box of bytes. A plain range has one row and one slice.
struct Extent {
  std::uint64_t bytes = 0;  // in each row
  std::uint64_t rows = 1;
  std::uint64_t slices = 1;

  std::uint64_t total() const { return bytes * rows * slices; }
};

// Where a box starts, and how far apart its rows and slices lie.
template <typename Start>
struct Placement {
  Start start{};
  std::uint64_t row_pitch = 0;
  std::uint64_t slice_pitch = 0;

  Start row(std::uint64_t slice, std::uint64_t row) const { return start + slice * slice_pitch + row * row_pitch; }
};

struct Launch {
  Address code = 0;  // from Driver::load_code
  std::string kernel;
  std::uint32_t dimensions = 1;
  std::array<std::uint32_t, 3> grid{1, 1, 1};   // in work-items
  std::array<std::uint32_t, 3> group{1, 1, 1};  // in work-items
  std::uint32_t local_bytes = 0;                // the kernel's own and its arguments' together
  std::vector<std::byte> arguments;             // laid out as the code object says, hidden ones included
  DeviceKind device = DeviceKind::gpu;
};

// Host memory is read or written when the command completes, and must live until then.
struct Write {
  Placement<const std::byte*> from;
  Placement<Address> to;
  Extent extent;
};

struct Read {
  Placement<Address> from;
  Placement<std::byte*> to;  // a null start discards the data, as a replay does
  Extent extent;
};

struct Copy {
  Placement<Address> from;
  Placement<Address> to;
  Extent extent;
};

struct Fill {
  Address to = 0;
  std::uint64_t bytes = 0;  // a whole number of patterns
  std::vector<std::byte> pattern;
};

// Brings a range to the host. That takes time only if the GPU has its own memory.
struct Map {
  Address start = 0;
  std::uint64_t bytes = 0;
};

// Has the FPGA take an image, ahead of the first launch that needs it.
struct Configure {
  Address code = 0;  // from Driver::load_code
};

// Does nothing, once the commands before it are complete.
struct Marker {
  std::string region;  // if not empty, a region of interest begins or ends here
  bool begins = false;
};

// Completes when the host calls Driver::open_gate.
struct Gate {};

// Where the program put a command. That decides which ring a launch goes to, but never what it waits for.
struct Origin {
  std::uint32_t queue = 0;  // 0 if unknown
  bool in_order = false;
  aql::Priority priority = aql::Priority::normal;
  bool sole_follower = false;           // nothing else will ever wait for the command before it in its queue
  DeviceKind device = DeviceKind::gpu;  // of the queue, whose link a transfer takes
};

struct Command {
  std::variant<Marker, Gate, Launch, Write, Read, Copy, Fill, Map, Configure> work;
  std::vector<CommandId> after;  // a command of an in-order queue names the one before it
  Origin origin;
};

inline bool is_gpu_launch(const Command& command) {
  const auto* launch = std::get_if<Launch>(&command.work);
  return launch != nullptr && launch->device == DeviceKind::gpu;
}

// Instructions of one of the program's threads, up to its next call of the system or of the simulator.
struct Stretch {
  std::uint32_t thread = 0;  // from 1, in the order they were started
  x86::Stream* stream = nullptr;
  x86::ThreadScheduler::Prelude prelude = x86::ThreadScheduler::Prelude::nothing;
  std::uint32_t woken_by = 0;  // the thread that started or woke it, or 0 if a command or the time did
  // While this points to a text, the thread is timed even if nothing runs beside it.
  const char* const* reason_to_stay = nullptr;
};

// Stretches are numbered apart from commands, from here.
inline constexpr CommandId first_stretch = CommandId{1} << 48;

}  // namespace triveni::driver
