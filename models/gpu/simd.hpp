// The issue stage of one SIMD. Every fourth cycle it picks ready wavefronts, at most one for each kind of unit.
// It sleeps through the turns at which none can go.
#pragma once

#include "models/gpu/timed_wave.hpp"

namespace triveni::gpu {

class Simd {
public:
  using Issue = Callback<void(TimedWave&, Cycle)>;

  Simd(Context& context, unsigned index, Issue issue)
      : context_(context),
        index_(index),
        issue_(issue),
        round_robin_(*context.parameters.arbitration == "round_robin") {}

  void add(TimedWave& timed);
  void remove(TimedWave& timed);

  // The wavefront's next instruction can go from its ready_at. Issuing it withdraws the offer.
  void offer(const TimedWave& timed) {
    ready_at_[timed.position] = timed.ready_at;
    units_[timed.position] = static_cast<std::uint8_t>(timed.next->unit);
    if (!visiting_) plan_visit(earliest(timed.position));
  }

  void hold(gcn::Unit unit, Cycle until) { unit_free_at_[static_cast<std::size_t>(unit)] = until; }

private:
  Cycle earliest(unsigned position) const { return std::max(ready_at_[position], unit_free_at_[units_[position]]); }
  void plan_visit(Cycle earliest);
  void visit();

  Context& context_;
  unsigned index_;
  Issue issue_;
  bool round_robin_;
  bool visiting_ = false;
  unsigned count_ = 0;
  unsigned favoured_ = 0;  // the position that is looked at first
  Cycle next_visit_ = unknown;
  Cycle last_visit_ = 0;
  Event visit_{method<&Simd::visit>(this)};
  std::array<Cycle, gcn::unit_count> unit_free_at_{};
  // From the oldest wavefront to the youngest, side by side so that a visit touches none that cannot go.
  std::array<std::uint8_t, most_wavefronts_per_simd> units_{};
  std::array<Cycle, most_wavefronts_per_simd> ready_at_{};
  std::array<TimedWave*, most_wavefronts_per_simd> waves_{};
};

}  // namespace triveni::gpu
