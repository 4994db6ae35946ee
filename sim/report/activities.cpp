#include "sim/report/activities.hpp"

#include <algorithm>

namespace triveni::report {
namespace {

// What the causes leave of the whole goes to `rest`.
Shares as_shares(CounterValues causes, double whole, const char* rest) {
  std::erase_if(causes, [](const auto& cause) { return cause.second == 0; });
  double sum = 0;
  for (const auto& [cause, cycles] : causes) sum += cycles;
  if (whole > sum) causes[rest] += whole - sum;
  for (auto& [cause, cycles] : causes) cycles /= std::max(whole, sum);
  return causes;
}

// How a device's counters divide its time.
struct Division {
  std::string_view prefix;  // of the counters that name a cause
  std::string_view suffix;
  const char* whole;
  const char* rest;

  bool is_cause(std::string_view counter) const { return counter.starts_with(prefix) && counter.ends_with(suffix); }
  bool uses(std::string_view counter) const { return is_cause(counter) || counter == whole; }

  Shares of(const CounterValues& counters) const {
    CounterValues causes;
    for (const auto& [name, cycles] : counters) {
      if (is_cause(name)) causes[name.substr(prefix.size(), name.size() - prefix.size() - suffix.size())] = cycles;
    }
    return as_shares(std::move(causes), counters.contains(whole) ? counters.at(whole) : 0, rest);
  }
};

constexpr Division wavefront_time{"gpu.time.", "", "gpu.wavefront_cycles", "executing"};
constexpr Division dispatch_time{"cpu.", "_stalls", "cpu.cycles", "dispatching"};

}  // namespace

Shares shares_of_cores(const CounterValues& counters) { return dispatch_time.of(counters); }

Shares shares_of_kernel(const Kernel& kernel, const CounterValues& counters) {
  // Stages may stall at the same time, so the share that is left for running is a lower bound.
  if (kernel.device == "fpga") return as_shares(kernel.stalls, static_cast<double>(kernel.cycles), "running");
  return (kernel.device == "gpu" ? wavefront_time : dispatch_time).of(counters);
}

bool is_share_of_time(std::string_view counter) {
  return wavefront_time.uses(counter) || dispatch_time.uses(counter) || counter.starts_with("fpga.stall.");
}

}  // namespace triveni::report
