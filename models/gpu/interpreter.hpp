// Functional mode: instructions go straight to memory, and each takes one nominal cycle of its compute unit.
#pragma once

#include "models/gpu/executor.hpp"
#include "sim/isa/memory_access.hpp"

namespace triveni::gpu {

class Interpreter final : public Executor {
public:
  Interpreter(Context& context, Handlers handlers) : context_(context), handlers_(handlers) {}

  void start(Wave& wave) override;
  void leave_barrier(Wave& wave) override { start(wave); }
  void give_up_wavefronts() { runnable_.clear(); }

private:
  void run_round();
  // Returns whether the wavefront can go on later.
  bool run_turn(Wave& wave);
  void load_scalars(const gcn::Instruction& instruction, Wave& wave);
  void access_memory(const gcn::Instruction& instruction, Wave& wave);
  void filter(const gcn::Instruction& instruction, Wave& wave);
  void load(Process process, gcn::VectorAccess& access) const;

  Context& context_;
  Handlers handlers_;
  std::vector<Wave*> runnable_;
  std::vector<Wave*> this_round_;
  Event round_{method<&Interpreter::run_round>(this)};
  gcn::VectorAccess access_{};
  std::vector<gcn::VectorAccess> later_taps_;
};

}  // namespace triveni::gpu
