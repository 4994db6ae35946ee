#include "sim/report/activities.hpp"

#include <algorithm>

namespace triveni::report {
namespace {

struct Division {
  std::string_view device;
  std::string_view prefix;  // of the counters that name a cause
  std::string_view suffix;
  const char* whole;  // what they leave of this counter is `rest`
  const char* rest;

  bool holds(std::string_view counter) const { return counter.starts_with(prefix) && counter.ends_with(suffix); }
};

constexpr std::array divisions{
    Division{"gpu", "gpu.time.", "", "gpu.wavefront_cycles", "executing"},
    Division{"cpu", "cpu.", "_stalls", "cpu.cycles", "dispatching"},
    Division{"fpga", "fpga.stall.", "", "fpga.cycles", "running"},
};

}  // namespace

std::map<std::string, double> shares_of_time(const std::string& device, const CounterValues& counters) {
  const auto* const division = std::ranges::find(divisions, device, &Division::device);
  if (division == divisions.end()) return {};
  std::map<std::string, double> shares;
  double sum = 0;
  for (const auto& [name, cycles] : counters) {
    if (!division->holds(name) || cycles == 0) continue;
    const std::size_t length = name.size() - division->prefix.size() - division->suffix.size();
    shares[name.substr(division->prefix.size(), length)] = cycles;
    sum += cycles;
  }
  const double whole = std::max(sum, counters.contains(division->whole) ? counters.at(division->whole) : 0);
  if (whole > sum) shares[division->rest] += whole - sum;
  for (auto& [cause, share] : shares) share /= whole;
  return shares;
}

bool is_share_of_time(std::string_view counter) {
  return std::ranges::any_of(divisions,
                             [&](const Division& one) { return one.holds(counter) || counter == one.whole; });
}

}  // namespace triveni::report
