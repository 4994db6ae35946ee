#include "models/gpu/simd.hpp"

#include <bit>

namespace triveni::gpu {

void Simd::add(TimedWave& timed) {
  timed.position = count_++;
  seats_[timed.position].timed = &timed;
}

void Simd::remove(TimedWave& timed) {
  const Positions older = (1U << timed.position) - 1;
  const auto close_gap = [older](Positions& positions) { positions = (positions & older) | (positions >> 1 & ~older); };
  close_gap(early_);
  close_gap(ready_);
  for (UnitState& unit : units_) close_gap(unit.wanted_by);
  --count_;
  for (unsigned position = timed.position; position < count_; ++position) {
    seats_[position] = seats_[position + 1];
    seats_[position].timed->position = position;
  }
}

// Rounds next_visit_ up to one of this SIMD's turns.
void Simd::schedule_visit() {
  const Cycle from = std::max(next_visit_, last_visit_ + 1);
  next_visit_ = from + (index_ - from) % simd_count;
  context_.gpu.schedule(visit_, context_.clock.time(next_visit_));
}

void Simd::visit() {
  const Cycle cycle = last_visit_ = next_visit_;
  find_ready(cycle);

  // Chosen first and issued afterwards, because a wavefront that ends moves the others up.
  std::array<TimedWave*, gcn::unit_count> chosen;
  unsigned chosen_count = 0;
  for (Positions open = ready_; open != 0 && chosen_count < context_.parameters.issue_width;) {
    const unsigned position = std::countr_zero((open & favoured_) != 0 ? open & favoured_ : open);
    UnitState& unit = units_[seats_[position].unit];
    open &= ~unit.wanted_by;
    if (unit.free_at > cycle) continue;
    ready_ ^= 1U << position;
    unit.wanted_by ^= 1U << position;
    chosen[chosen_count++] = seats_[position].timed;
  }
  if (round_robin_ && chosen_count > 0) favoured_ = ~Positions{1} << chosen[0]->position;

  visiting_ = true;
  for (unsigned index = 0; index < chosen_count; ++index) issue_(*chosen[index], cycle);
  visiting_ = false;

  for (Positions left = ready_; left != 0;) {
    const UnitState& unit = units_[seats_[std::countr_zero(left)].unit];
    left &= ~unit.wanted_by;
    next_visit_ = std::min(next_visit_, unit.free_at);
  }
  if (next_visit_ != unknown) schedule_visit();
}

void Simd::find_ready(Cycle cycle) {
  Positions due = 0;
  Cycle next = unknown;
  for (Positions rest = early_; rest != 0; rest &= rest - 1) {
    const Cycle ready_at = seats_[std::countr_zero(rest)].ready_at;
    // Masks in place of branches, which the host could not predict.
    const Cycle if_due = -static_cast<Cycle>(ready_at <= cycle);
    due |= rest & -rest & if_due;
    next = std::min(next, ready_at | if_due);
  }
  early_ ^= due;
  ready_ |= due;
  next_visit_ = next;
}

}  // namespace triveni::gpu
