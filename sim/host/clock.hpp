// The program's time. It counts from the start of the process, as the machine's does.
#pragma once

#include <ctime>

#include "sim/core/units.hpp"

namespace triveni::host {

// What reading a clock costs, so that a loop that waits on one ends.
inline constexpr Time clock_read_time = 25 * nanosecond;

// A deadline past this, 53 days on, never comes. The machine does not run beyond it.
inline constexpr Time horizon = Time{1} << 62;

// The machine is behind this by what has not been settled with it yet.
Time now();
void advance_to(Time time);
// Writes off what has not been settled. The program's clocks still never go back.
void set_back_to(Time time);

// Spends the time of one read, and tells the time as `clock` shows it.
timespec read_clock(clockid_t clock);

bool is_valid(const timespec& time);
Time deadline_at(clockid_t clock, const timespec& time);
Time deadline_after(const timespec& duration);
timespec time_left(Time deadline);
// The moment on the real `clock` that is as far away as the simulated deadline.
timespec real_deadline(clockid_t clock, Time deadline);

}  // namespace triveni::host
