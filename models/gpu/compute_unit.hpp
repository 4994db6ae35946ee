// Holds work-groups: their wavefront slots, registers, local memory and barriers.
#pragma once

#include "models/gpu/interpreter.hpp"
#include "models/gpu/pipeline.hpp"

namespace triveni::gpu {

class ComputeUnit {
public:
  struct Handlers {
    Callback<void(ComputeUnit&)> has_more_room;
    Callback<void(Kernel&)> group_ended;
  };

  ComputeUnit(Context& context, std::uint32_t index, Handlers handlers);

  std::uint32_t index() const { return index_; }
  std::span<Wave> slots() { return waves_; }

  // Whether the wavefront has been ready since that cycle, while others took every turn.
  bool starves(const Wave& wave, Cycle since) const {
    return wave.kernel->mode == Mode::cycle && pipeline_.ready_at(wave) <= since;
  }

  // Starts the kernel's next work-group, if it fits. Returns the number of its wavefronts, or 0.
  std::uint32_t try_start_group(Kernel& kernel);
  // Hands all wavefronts of functional kernels to the pipeline, wherever they have got to.
  void leave_functional_mode();

private:
  // What is free in one SIMD.
  struct Room {
    std::vector<std::uint32_t> slots;
    std::uint64_t vector_registers;
    std::uint64_t scalar_registers;

    std::uint64_t wavefronts_of(const Kernel& kernel) const;
  };

  void start_wave(Kernel& kernel, Group& group, std::uint32_t index_in_group, Room& room);
  void reach_barrier(Wave& wave);
  void release_barrier_if_full(Group& group);
  void end_wave(Wave& wave);
  Executor& executor_of(const Kernel& kernel);

  Context& context_;
  std::uint32_t index_;
  Handlers handlers_;
  std::vector<Wave> waves_;
  std::vector<Group> groups_;
  std::vector<Group*> free_groups_;
  std::array<Room, simd_count> rooms_;
  unsigned next_simd_ = 0;
  std::uint64_t free_lds_;
  std::uint64_t free_barriers_;
  Executor::Handlers executor_handlers_{method<&ComputeUnit::reach_barrier>(this),
                                        method<&ComputeUnit::end_wave>(this)};
  Pipeline pipeline_{context_, executor_handlers_};
  Interpreter interpreter_{context_, executor_handlers_};
};

// Fills in how many of the kernel's wavefronts fit on a compute unit, and why no more. None is an Error.
void work_out_occupancy(const Parameters& parameters, Kernel& kernel);

}  // namespace triveni::gpu
