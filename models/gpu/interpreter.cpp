#include "models/gpu/interpreter.hpp"

#include "models/gpu/access_runs.hpp"

namespace triveni::gpu {
namespace {
// Wavefronts take turns, so that one which spins lets the one it waits for run.
constexpr unsigned instructions_per_turn = 512;
}  // namespace

void Interpreter::start(Wave& wave) {
  runnable_.push_back(&wave);
  if (!round_.pending() && this_round_.empty()) context_.gpu.schedule(round_, context_.gpu.now());
}

void Interpreter::run_round() {
  const std::uint64_t before = context_.statistics.instructions.value();
  this_round_.swap(runnable_);
  for (Wave* wave : this_round_) {
    try {
      if (run_turn(*wave)) runnable_.push_back(wave);
    } catch (const Error& error) {
      wave->blame(error, context_);
    }
  }
  this_round_.clear();
  const Cycle cycles = ceil_div(context_.statistics.instructions.value() - before, context_.haste);
  if (cycles > 0) context_.gpu.schedule(round_, context_.gpu.now() + context_.clock.time(cycles));
}

bool Interpreter::run_turn(Wave& wave) {
  for (unsigned count = 0; count < instructions_per_turn; ++count) {
    const gcn::Instruction& instruction = wave.code->at(wave.state.pc);
    wave.note_issue(instruction, context_);
    const bool plain = instruction.control == gcn::Control::none;
    if (plain && instruction.unit == gcn::Unit::vector_memory) {
      access_memory(instruction, wave);
      // An atomic takes long enough on the chip for the others to move on, and work queues count on that.
      if (access_.kind == gcn::AccessKind::atomic) return true;
      continue;
    }
    if (plain && instruction.unit == gcn::Unit::scalar_memory) {
      load_scalars(instruction, wave);
      continue;
    }
    gcn::execute(instruction, wave.state);
    wave.note_branch();
    if (instruction.control == gcn::Control::read_clock) {
      wave.state.set_scalar_pair(instruction.destination, context_.now() + count);
    } else if (instruction.control == gcn::Control::barrier) {
      handlers_.reached_barrier(wave);
      return false;
    } else if (instruction.control == gcn::Control::end_program) {
      handlers_.ended(wave);
      return false;
    }
  }
  return true;
}

void Interpreter::load_scalars(const gcn::Instruction& instruction, Wave& wave) {
  const gcn::ScalarLoad load = gcn::begin_scalar_load(instruction, wave.state);
  std::byte* staging = access_.data.data();
  for_each_run(context_.address_space, load, wave.state,
               [&](const Run& run) { copy_bytes(staging + run.staged, run.mapping.backing(run.address), run.bytes); });
  gcn::finish_scalar_load(load, staging, wave.state);
}

[[gnu::always_inline]] inline void Interpreter::load(Process process, gcn::VectorAccess& access) const {
  for_each_run(context_.address_space, process, access, [&](const Run& run) {
    copy_bytes(&access.data[run.staged], run.mapping.backing(run.address), run.bytes);
  });
  copy_to_repeating_lanes(access);
}

// Once the first tap has been loaded.
void Interpreter::filter(const gcn::Instruction& instruction, Wave& wave) {
  later_taps_.resize(access_.taps - 1);
  for (unsigned tap = 1; gcn::VectorAccess & access : later_taps_) {
    gcn::begin_tap(instruction, wave.state, tap++, access);
    load(wave.process(), access);
  }
  gcn::finish_access(access_, wave.state);
  for (const gcn::VectorAccess& access : later_taps_) gcn::finish_access(access, wave.state);
}

void Interpreter::access_memory(const gcn::Instruction& instruction, Wave& wave) {
  gcn::begin_access(instruction, wave.state, access_);
  const AddressSpace& space = context_.address_space;
  std::byte* staging = access_.data.data();
  wave.note_access(access_);
  if (access_.kind == gcn::AccessKind::load) {
    load(wave.process(), access_);
    if (access_.taps > 1) return filter(instruction, wave);
  } else if (access_.kind == gcn::AccessKind::store) {
    for_each_run(space, wave.process(), access_, [&](const Run& run) {
      copy_bytes(run.mapping.backing(run.address), staging + run.staged, run.bytes);
    });
    ++context_.changes;
  } else {
    for_each_run(space, wave.process(), access_, [&](const Run& run) {
      context_.changes += gcn::apply_atomic(access_, run.lane, run.mapping.backing(run.address)) ? 1 : 0;
    });
  }
  gcn::finish_access(access_, wave.state);
}

}  // namespace triveni::gpu
