#include "models/gpu/simd.hpp"

#include <bit>

namespace triveni::gpu {

void Simd::add(TimedWave& timed) {
  timed.position = count_++;
  waves_[timed.position] = &timed;
  ready_at_[timed.position] = unknown;
}

void Simd::remove(TimedWave& timed) {
  --count_;
  for (unsigned position = timed.position; position < count_; ++position) {
    units_[position] = units_[position + 1];
    ready_at_[position] = ready_at_[position + 1];
    waves_[position] = waves_[position + 1];
    waves_[position]->position = position;
  }
}

void Simd::plan_visit(Cycle earliest) {
  if (earliest >= next_visit_) return;
  const Cycle from = std::max(earliest, last_visit_ + 1);
  next_visit_ = from + (index_ - from) % simd_count;
  context_.gpu.schedule(visit_, context_.clock.time(next_visit_));
}

void Simd::visit() {
  const Cycle cycle = last_visit_ = std::exchange(next_visit_, unknown);
  std::uint16_t ready = 0;
  for (unsigned position = 0; position < count_; ++position) ready |= (earliest(position) <= cycle ? 1 : 0) << position;

  // Chosen first and issued afterwards, because a wavefront that ends moves the others up.
  std::array<TimedWave*, gcn::unit_count> chosen;
  unsigned chosen_count = 0;
  unsigned units_taken = 0;
  const unsigned first = favoured_;
  for (ready = std::rotr(ready, static_cast<int>(first)); ready != 0; ready &= ready - 1) {
    const unsigned position = (std::countr_zero(ready) + first) % most_wavefronts_per_simd;
    const unsigned unit = 1U << units_[position];
    if ((units_taken & unit) != 0) continue;
    units_taken |= unit;
    ready_at_[position] = unknown;
    if (round_robin_ && chosen_count == 0) favoured_ = position + 1;
    chosen[chosen_count++] = waves_[position];
    if (chosen_count == context_.parameters.issue_width) break;
  }
  visiting_ = true;
  for (unsigned index = 0; index < chosen_count; ++index) issue_(*chosen[index], cycle);
  visiting_ = false;

  Cycle next = unknown;
  for (unsigned position = 0; position < count_; ++position) next = std::min(next, earliest(position));
  plan_visit(next);
}

}  // namespace triveni::gpu
