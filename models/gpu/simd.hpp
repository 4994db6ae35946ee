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
    const auto unit = static_cast<std::uint8_t>(timed.next->unit);
    seats_[timed.position].ready_at = timed.ready_at;
    seats_[timed.position].unit = unit;
    early_ |= 1U << timed.position;
    units_[unit].wanted_by |= 1U << timed.position;
    const Cycle earliest = std::max(timed.ready_at, units_[unit].free_at);
    const bool sooner = earliest < next_visit_;
    next_visit_ = std::min(next_visit_, earliest);
    if (!visiting_ && sooner) schedule_visit();
  }

  void hold(gcn::Unit unit, Cycle until) { units_[static_cast<std::size_t>(unit)].free_at = until; }

private:
  using Positions = std::uint32_t;  // a bit for each wavefront, from the oldest to the youngest

  struct Seat {
    Cycle ready_at;
    TimedWave* timed;
    std::uint8_t unit;
  };

  struct UnitState {
    Cycle free_at = 0;
    Positions wanted_by = 0;
  };

  void schedule_visit();
  void visit();
  void find_ready(Cycle cycle);

  Context& context_;
  unsigned index_;
  Issue issue_;
  bool round_robin_;
  bool visiting_ = false;
  unsigned count_ = 0;
  Positions early_ = 0;     // offered, but not yet seen to be ready
  Positions ready_ = 0;     // waiting only for their units
  Positions favoured_ = 0;  // in a round robin, those after the last to issue
  Cycle next_visit_ = unknown;
  Cycle last_visit_ = 0;
  Event visit_{method<&Simd::visit>(this)};
  std::array<UnitState, gcn::unit_count> units_{};
  std::array<Seat, most_wavefronts_per_simd> seats_{};
};

}  // namespace triveni::gpu
