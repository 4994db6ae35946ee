// Notices when the GPU only spins, and can say who waits for what.
#pragma once

#include <deque>
#include <functional>

#include "models/gpu/compute_unit.hpp"

namespace triveni::gpu {

class Watchdog {
public:
  Watchdog(Context& context, std::deque<ComputeUnit>& units) : context_(context), units_(units) {}

  void set_alarm(std::function<void()> alarm) { alarm_ = std::move(alarm); }
  void start();
  void stop() { context_.gpu.core().cancel(look_); }
  std::string describe() const;

private:
  void look();
  std::vector<Wave*> live_waves() const;

  Context& context_;
  std::deque<ComputeUnit>& units_;
  std::function<void()> alarm_;
  std::uint64_t changes_seen_ = 0;
  bool probing_ = false;
  Event look_{method<&Watchdog::look>(this), Priority::last};
};

}  // namespace triveni::gpu
