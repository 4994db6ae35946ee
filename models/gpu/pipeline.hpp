// Cycle mode: what each instruction costs, and what a wavefront must wait for before its next.
// An instruction takes effect as it issues; only memory answers later.
#pragma once

#include "models/gpu/executor.hpp"
#include "models/gpu/instruction_fetch.hpp"
#include "models/gpu/scalar_memory.hpp"
#include "models/gpu/simd.hpp"
#include "models/gpu/vector_memory.hpp"

namespace triveni::gpu {

class Pipeline final : public Executor {
public:
  Pipeline(Context& context, Handlers handlers);

  void start(Wave& wave) override;
  void leave_barrier(Wave& wave) override;
  Cycle ready_at(const Wave& wave) const { return waves_[wave.slot].blocked ? unknown : waves_[wave.slot].ready_at; }

private:
  void issue(TimedWave& timed, Cycle cycle);
  void execute(TimedWave& timed, Cycle cycle);
  void execute_control(const gcn::Instruction& instruction, TimedWave& timed, Cycle cycle);
  void use_lds(TimedWave& timed, Cycle cycle, Cycle bank_cycles);
  void decode_next(TimedWave& timed);
  void offer_when_ready(TimedWave& timed);
  bool wait_for_counters(TimedWave& timed);
  bool hold_until(TimedWave& timed, Cycle until, Activity activity);

  Simd& simd_of(const TimedWave& timed) { return simds_[timed.wave->simd()]; }
  Simd make_simd(unsigned index) { return {context_, index, method<&Pipeline::issue>(this)}; }

  Context& context_;
  Statistics& statistics_ = context_.statistics;
  Handlers handlers_;
  std::vector<TimedWave> waves_;  // by slot
  std::array<Simd, simd_count> simds_{make_simd(0), make_simd(1), make_simd(2), make_simd(3)};
  InstructionFetch fetch_{context_, waves_, method<&Pipeline::offer_when_ready>(this)};
  ScalarMemory scalar_memory_{context_, waves_, method<&Pipeline::offer_when_ready>(this)};
  VectorMemory vector_memory_{context_, method<&Pipeline::offer_when_ready>(this)};
  Cycle lds_free_at_ = 0;
};

}  // namespace triveni::gpu
