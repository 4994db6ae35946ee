// What the time of a device or a kernel went on.
#pragma once

#include "sim/report/results.hpp"

namespace triveni::report {

// By cause. They sum to 1, or there are none, if the counters show no time.
using Shares = std::map<std::string, double>;

Shares shares_of_cores(const CounterValues& counters);
Shares shares_of_kernel(const Kernel& kernel, const CounterValues& counters);

// Whether the counter is one of those that shares are made of.
bool is_share_of_time(std::string_view counter);

}  // namespace triveni::report
