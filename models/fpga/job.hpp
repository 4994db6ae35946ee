// What the compute units of one kernel share: its launch, and the account of how that went.
#pragma once

#include "models/fpga/dispatcher.hpp"
#include "sim/synthesis/fabric.hpp"

namespace triveni::fpga {

// Autorun kernels never end, and may spin. So that they cannot keep a stuck or idle machine going, they doze off
// when no launched kernel has moved for long.
class Vigil {
public:
  explicit Vigil(const Context& context) : context_(context) {}

  Time last_move = 0;
  std::uint64_t launches = 0;

  bool lets_go_on(Timer& retry) {
    constexpr Cycle after_last_launch = 10'000;
    const Cycle patience = launches > 0 ? context_.parameters.autorun_patience : after_last_launch;
    if (context_.now() - last_move <= context_.clock.time(patience)) return true;
    dozing_.push_back(&retry);
    return false;
  }

  void rouse() {
    last_move = context_.now();
    for (Timer* timer : std::exchange(dozing_, {})) timer->set(context_.edge_at(last_move));
  }

  bool has_dozers() const { return !dozing_.empty(); }

private:
  const Context& context_;
  std::vector<Timer*> dozing_;
};

struct Job {
  Context& context;
  const Circuit& circuit;
  Vigil& vigil;
  Timer& done;

  Fabric::Launch launch;
  KernelRecord record;
  bool is_timed = true;  // otherwise global memory answers at once
  Dispatcher dispatcher{context, circuit.graph.compute_units};
  std::uint64_t lines_under_way = 0;
  Time last_write = 0;
  std::deque<Stall> stalls;

  Stall& add_stall(Cause cause, std::uint32_t place) { return stalls.emplace_back(context, cause, place); }
  bool may_go_on(Timer& retry) const { return !circuit.graph.autorun || vigil.lets_go_on(retry); }

  void on_line_done(Time written) {
    last_write = std::max(last_write, written);
    --lines_under_way;
    check_done();
  }

  void check_done() {
    if (lines_under_way == 0 && record.groups_done == record.groups) {
      done.set(context.edge_at(std::max(last_write, context.now())));
    }
  }
};

}  // namespace triveni::fpga
