// Tells observers where a kernel's wavefronts spend their time. The first cycles are all reported, and then each
// sample stands for a fixed fraction of the time so far, so the cost grows only with the logarithm of the run's length.
#pragma once

#include "models/gpu/context.hpp"

namespace triveni::gpu {

struct Wave;

class StallSampler {
public:
  explicit StallSampler(const std::vector<Observer*>& observers) : observers_(observers) {}

  void count(Cycle cycles, const Wave& wave, Activity activity) {
    until_sample_ -= static_cast<std::int64_t>(cycles);
    if (until_sample_ <= 0) [[unlikely]] {
      sample(wave, activity);
    }
  }

private:
  [[gnu::noinline, gnu::cold]] void sample(const Wave& wave, Activity activity);

  std::int64_t until_sample_ = 1;
  Cycle stride_ = 1;  // the cycles that the next sample stands for
  Cycle reported_ = 0;
  const std::vector<Observer*>& observers_;
};

}  // namespace triveni::gpu
