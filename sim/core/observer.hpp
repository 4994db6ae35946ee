// Logs, statistics and checkers watch the simulation through this interface, so adding one edits no model.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sim/core/process_number.hpp"
#include "sim/core/units.hpp"

namespace triveni {

class Out;
struct Message;

// A part of an FPGA.
struct AreaRecord {
  std::uint64_t alms = 0;
  std::uint64_t ram_blocks = 0;
  std::uint64_t dsps = 0;
};

// One launch of a kernel. It stays at one address, and up to date, from kernel_started to kernel_finished.
struct KernelRecord {
  std::uint64_t number = 0;             // from 0, in order of starting
  std::optional<std::uint64_t> parent;  // the number of the kernel that enqueued it
  std::string name;
  std::string device;
  Process process = Process::first;
  Time start = 0;
  Time end = 0;
  Cycle cycles = 0;
  std::uint64_t instructions = 0;  // on the GPU, wavefront instructions; on the FPGA, operations
  std::array<std::uint32_t, 3> grid{};
  std::array<std::uint32_t, 3> group{};
  std::uint64_t groups = 0;
  std::uint64_t groups_done = 0;

  std::uint32_t vector_registers = 0;
  std::uint32_t scalar_registers = 0;
  std::uint32_t local_bytes = 0;
  std::uint32_t private_bytes = 0;
  // How many wavefronts of this kernel fit on a compute unit, out of how many, and what keeps more from fitting.
  std::uint32_t wavefronts_that_fit = 0;
  std::uint32_t wavefront_slots = 0;
  std::string_view occupancy_limit;

  // On the FPGA.
  std::uint64_t clock_hertz = 0;
  AreaRecord area;
  AreaRecord design_area;                    // of all the image's kernels, and the board's interface
  std::map<std::string_view, Cycle> stalls;  // its own, by cause, once it has finished
};

struct InstructionRecord {
  Time time = 0;
  const KernelRecord& kernel;
  std::uint32_t unit = 0;
  std::uint32_t thread = 0;  // on the GPU, the wavefront's slot in its compute unit
  std::array<std::uint32_t, 3> group{};
  Address pc = 0;
  std::uint64_t active_lanes = 0;
};

struct MessageRecord {
  const Out& socket;  // the requester's end of the binding
  const Message& message;
  bool is_response = false;
};

// Time that a part of a kernel has spent waiting. It comes before kernel_finished, in any number of pieces.
struct StallRecord {
  const KernelRecord& kernel;
  std::string_view cause;
  Cycle cycles = 0;
  Address pc = 0;           // on the GPU
  std::string_view source;  // on the FPGA, which has no instructions: "file:line"
};

// A time in which a thread had a core, or a copy had its engine.
struct SpanRecord {
  std::string_view track;  // such as "core"
  std::size_t index = 0;   // among the tracks of that name
  std::string_view label;
  Time start = 0;
  Time end = 0;
  std::uint64_t bytes = 0;  // that it moved
};

// A load, store or atomic of a core or the FPGA, as it takes effect. Their messages have no bytes; the GPU's do.
struct AccessRecord {
  Address address = 0;
  std::uint64_t bytes = 0;
  bool reads = false;
  bool writes = false;
  std::optional<std::uint32_t> core;  // nothing on the FPGA
  Address pc = 0;                     // on a core
  std::string_view source;            // on the FPGA: "file:line"
};

class Observer {
public:
  virtual ~Observer() = default;

  virtual void kernel_started(const KernelRecord& /*kernel*/) {}
  virtual void kernel_finished(const KernelRecord& /*kernel*/) {}
  virtual void instruction_issued(const InstructionRecord& /*instruction*/) {}
  virtual void message_sent(const MessageRecord& /*message*/) {}
  virtual void stalled(const StallRecord& /*stall*/) {}
  // To the observers of stalls: a code object or an FPGA image.
  virtual void code_loaded(Address /*address*/, std::span<const std::byte> /*file*/) {}
  virtual void span_ended(const SpanRecord& /*span*/) {}
  virtual void accessed(const AccessRecord& /*access*/) {}
  // To the observers of accesses: a launch has this pointer as an argument, such as "argument 0 of scan".
  virtual void pointer_passed(Address /*address*/, std::string_view /*argument*/) {}
};

// An observer joins the lists that it cares about. An empty list costs its models one comparison.
struct Observers {
  std::vector<Observer*> of_kernels;
  std::vector<Observer*> of_instructions;
  std::vector<Observer*> of_messages;
  std::vector<Observer*> of_stalls;
  std::vector<Observer*> of_spans;
  std::vector<Observer*> of_accesses;
  std::uint64_t kernels_started = 0;  // on all devices: the next one's number
};

}  // namespace triveni
