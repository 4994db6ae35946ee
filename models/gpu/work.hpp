// The three sizes of work on the GPU: a kernel, its work-groups, and their wavefronts.
#pragma once

#include <optional>
#include <vector>

#include "models/gpu/context.hpp"
#include "models/gpu/spin_probe.hpp"
#include "models/gpu/stall_sampler.hpp"
#include "sim/isa/decoder.hpp"
#include "sim/isa/devices.hpp"
#include "sim/isa/kernel_descriptor.hpp"
#include "sim/isa/memory_access.hpp"
#include "sim/isa/opcode.hpp"

namespace triveni::gpu {

using Triple = std::array<std::uint32_t, 3>;

struct Kernel {
  Message& request;  // answered when the last work-group ends
  KernelLaunch& launch;
  gcn::KernelDescriptor descriptor;
  std::shared_ptr<gcn::DecodedCode> code;
  Mapping code_mapping;
  StallSampler& stall_sampler;
  Mode mode;
  std::uint32_t lds_bytes = 0;  // as allocated
  Triple group_counts{};
  Triple next_group{};
  std::uint64_t groups_started = 0;
  // Its scratch memory has a place for each wavefront that can be running at once.
  std::uint32_t scratch_places_used = 0;
  std::vector<std::uint32_t> free_scratch_places;

  bool fully_dispatched() const { return groups_started == launch.record.groups; }
  // Those at the grid's edge may be smaller than the rest.
  Triple size_of_group(const Triple& id) const;
  // Moves on to the next group that its guide wants, and counts those before it as done.
  void pass_over_groups();
  std::uint32_t take_scratch_place();
};

inline std::uint32_t wavefronts_in(const Triple& group_size) {
  return ceil_div(std::uint64_t{group_size[0]} * group_size[1] * group_size[2], gcn::wavefront_size);
}

struct Wave;

struct Group {
  Triple id{};
  Triple size{};
  std::vector<std::byte> lds;
  std::uint32_t running = 0;  // wavefronts that have not ended
  std::vector<Wave*> at_barrier;
};

struct Wave {
  struct Access {
    Address pc;
    Address address;
  };

  gcn::Wavefront state;
  Kernel* kernel = nullptr;  // null while the slot is free
  gcn::DecodedCode* code = nullptr;
  Address issued_pc = 0;  // of its latest instruction
  std::uint32_t unit = 0;
  std::uint32_t slot = 0;  // in its compute unit
  SpinProbe probe;
  Group* group = nullptr;
  std::uint32_t index_in_group = 0;
  bool waits_at_barrier = false;
  std::uint32_t scratch_place = 0;
  std::optional<Access> last_access;  // for reports of a hang
  std::vector<gcn::VectorRegister> registers;

  unsigned simd() const { return slot % simd_count; }
  Process process() const { return process_of(issued_pc); }
  Requester requester() const { return {issued_pc, unit, slot}; }

  // What both modes do with every instruction, before and after running it.
  void note_issue(const gcn::Instruction& instruction, Context& context) {
    issued_pc = state.pc;
    ++kernel->launch.record.instructions;
    ++context.statistics.instructions;
    ++context.statistics.by_unit[static_cast<std::size_t>(instruction.unit)];
    const unsigned lanes = instruction.unit == gcn::Unit::vector_alu ? std::popcount(state.exec()) : 0;
    context.statistics.active_lanes += lanes;
    context.statistics.float_operations += lanes * instruction.opcode->float_operations;
    if (!context.instruction_observers.empty()) [[unlikely]] {
      report_issue(context);
    }
  }
  void note_access(const gcn::VectorAccess& access) {
    if (access.lanes != 0) last_access = {issued_pc, access.addresses[std::countr_zero(access.lanes)]};
  }
  void note_branch() {
    if (probe.active() && state.pc <= issued_pc) probe.at_backward_branch(state);
  }

  // "at file:line", or the address if the line is not known.
  static std::string place(Address pc, const Context& context);
  // Throws the error again, with the kernel, work-item and source line in front.
  [[noreturn]] void blame(const Error& error, const Context& context) const;

private:
  void report_issue(const Context& context) const;
};

// An access to memory that is not mapped, or not writable.
class AccessFault : public Error {
public:
  AccessFault(unsigned faulting_lane, std::string_view verb, Address address, std::string_view problem)
      : Error("{} address {:#x}, which is {}", verb, address, problem), lane(faulting_lane) {}

  unsigned lane;
};

}  // namespace triveni::gpu
