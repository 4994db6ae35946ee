// Notices when the GPU only spins, and can say who waits for what.
#pragma once

#include <deque>
#include <functional>

#include "models/gpu/compute_unit.hpp"

namespace triveni::gpu {

class Watchdog {
public:
  Watchdog(Context& context, std::deque<ComputeUnit>& units) : context_(context), units_(units) {}

  void add_alarm(std::function<void(Time since)> alarm) { alarms_.push_back(std::move(alarm)); }
  void start();
  void stop();
  // As of the last alarm.
  const std::string& report() const { return report_; }

private:
  void look();
  bool all_stuck(const std::vector<Wave*>& waves) const;
  bool starves(const Wave& wave) const;
  std::string describe(const std::vector<Wave*>& waves) const;
  std::vector<Wave*> live_waves() const;

  Context& context_;
  std::deque<ComputeUnit>& units_;
  std::vector<std::function<void(Time since)>> alarms_;
  std::uint64_t changes_seen_ = 0;
  unsigned quiet_periods_ = 0;
  Time snapshots_at_ = 0;
  std::string report_;
  Event look_{method<&Watchdog::look>(this), Priority::last};
};

}  // namespace triveni::gpu
