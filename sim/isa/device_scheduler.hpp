// What a driver needs of the hardware that runs the kernels which kernels enqueue. A machine may lack it.
#pragma once

#include <functional>
#include <string>

#include "sim/core/process_number.hpp"

namespace triveni {

class DeviceScheduler {
public:
  virtual ~DeviceScheduler() = default;

  // Where children's scratch memory comes from. That takes no time, as if it had been set aside with the queue.
  virtual void set_scratch_source(Process process, std::function<Address(std::uint64_t bytes)> allocate) = 0;
  // Whether it has done nothing since then, and will do nothing unless a running kernel acts.
  virtual bool quiet_since(Time time) const = 0;
  // Which commands have not started, and why.
  virtual std::string describe_waits() const = 0;
};

}  // namespace triveni
