// How a scheduler of the kernels that other kernels enqueue works with the command processor.
#pragma once

#include <functional>

#include "sim/isa/devices.hpp"

namespace triveni {

// Hears of each kernel that comes from one of the host's queues. `parent` stays at one address until it is complete.
class ChildScheduler {
public:
  virtual ~ChildScheduler() = default;

  // After its acquire fence.
  virtual void parent_started(KernelLaunch& parent) = 0;
  // After its release fence. Its signal, and the packets behind it, wait until `complete` is called, now or later.
  virtual void parent_ended(KernelLaunch& parent, std::function<void()> complete) = 0;
};

// The command processor. Find it with Simulation::find.
class KernelRunner {
public:
  virtual ~KernelRunner() = default;

  virtual void attach(ChildScheduler& scheduler) = 0;
  // That of the kernels which are running.
  virtual Mode mode() const = 0;
  // Carries out the acquire fence, the kernel and the release fence of a packet that is in no ring, and then calls
  // `done`. The caller fills in all of `launch` but its record, and keeps it until then. Any number may run at once.
  // Any other packet than a kernel dispatch has only its fences.
  virtual void run(KernelLaunch& launch, std::function<void()> done) = 0;
};

}  // namespace triveni
