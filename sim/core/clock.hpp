#pragma once

#include "sim/core/units.hpp"

namespace triveni {

// A clock whose period is a whole number of picoseconds, with an edge at time 0.
class Clock {
public:
  explicit Clock(std::uint64_t hertz) : hertz_(hertz), period_((second + hertz / 2) / hertz) {}

  std::uint64_t hertz() const { return hertz_; }
  Time period() const { return period_; }
  Time time(Cycle cycles) const { return cycles * period_; }
  // The first cycle that starts at or after `time`.
  Cycle cycle_at(Time time) const { return ceil_div(time, period_); }

private:
  std::uint64_t hertz_;
  Time period_;
};

}  // namespace triveni
