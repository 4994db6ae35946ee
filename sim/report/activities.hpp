// What a device's time went on, as its counters divide it.
#pragma once

#include "sim/report/results.hpp"

namespace triveni::report {

// Shares that sum to 1, by cause. There are none if the counters show no time.
std::map<std::string, double> shares_of_time(const std::string& device, const CounterValues& counters);

// Whether the counter is one of those that shares are made of.
bool is_share_of_time(std::string_view counter);

}  // namespace triveni::report
