#include "models/gpu/stall_sampler.hpp"

#include "models/gpu/work.hpp"

namespace triveni::gpu {

void StallSampler::sample(const Wave& wave, Activity activity) {
  constexpr Cycle resolution = 2048;
  // In the order of Activity, and named as its counters are.
  constexpr std::array<std::string_view, 9> causes{"executing",         "issue_wait",   "hazard",
                                                   "instruction_fetch", "memory_queue", "vector_memory",
                                                   "scalar_memory",     "local_memory", "barrier"};
  // A long delay may cover several strides.
  const auto beyond = static_cast<Cycle>(-until_sample_);
  const Cycle cycles = stride_ + beyond / stride_ * stride_;
  const Cycle left_over = beyond % stride_;
  reported_ += cycles;
  stride_ = 1 + reported_ / resolution;
  until_sample_ = static_cast<std::int64_t>(stride_ - left_over);

  // The other activities hold up the instruction that is to come.
  const bool has_issued =
      activity == Activity::executing || activity == Activity::memory_queue || activity == Activity::barrier;
  const StallRecord stall{wave.kernel->launch.record, causes.at(static_cast<std::size_t>(activity)), cycles,
                          has_issued ? wave.issued_pc : wave.state.pc};
  for (Observer* observer : observers_) observer->stalled(stall);
}

}  // namespace triveni::gpu
