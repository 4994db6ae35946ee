#pragma once

#include "models/gpu/work.hpp"

namespace triveni::gpu {

// Runs a compute unit's wavefronts: cycle by cycle, or for their results alone.
class Executor {
public:
  struct Handlers {
    Callback<void(Wave&)> reached_barrier;
    Callback<void(Wave&)> ended;
  };

  virtual ~Executor() = default;

  virtual void start(Wave& wave) = 0;
  // Called once Wave::waits_at_barrier has been cleared.
  virtual void leave_barrier(Wave& wave) = 0;
};

}  // namespace triveni::gpu
