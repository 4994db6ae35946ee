#include "sim/driver/focus/tally.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "sim/core/energy.hpp"

namespace triveni::driver {

std::vector<std::uint64_t> counter_values(Simulation& simulation) {
  std::vector<std::uint64_t> values;
  values.reserve(simulation.counters().size());
  for (const auto& [name, counter] : simulation.counters()) values.push_back(counter.total());
  return values;
}

void Tally::open() {
  if (depth_++ > 0) return;
  opened_at_ = simulation_.core().now();
  std::ranges::transform(changes_, counter_values(simulation_), changes_.begin(), std::minus{});
}

void Tally::close() {
  if (--depth_ > 0) return;
  time_ += simulation_.core().now() - opened_at_;
  std::ranges::transform(changes_, counter_values(simulation_), changes_.begin(), std::plus{});
}

nlohmann::ordered_json Tally::counters() const {
  nlohmann::ordered_json object = nlohmann::ordered_json::object();
  for (auto change = changes_.begin(); const auto& [name, counter] : simulation_.counters()) object[name] = *change++;
  return object;
}

nlohmann::ordered_json Tally::energy() const {
  return nlohmann::ordered_json::parse(Energy(simulation_).json(changes_, time_));
}

}  // namespace triveni::driver
