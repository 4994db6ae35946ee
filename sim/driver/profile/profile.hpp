// Writes profile.json: what a report needs beyond stats.json. Its cost in time and memory is small and bounded.
#pragma once

#include <filesystem>

#include "sim/driver/profile/counter_history.hpp"
#include "sim/driver/profile/line_stalls.hpp"
#include "sim/driver/profile/span_history.hpp"
#include "sim/system/configuration.hpp"

namespace triveni::driver {

inline constexpr int profile_format = 1;

class Profile final : public Observer {
public:
  Profile(Simulation& simulation, std::vector<Instance> instances, std::filesystem::path path);

  void kernel_started(const KernelRecord& /*kernel*/) override { look(); }
  void kernel_finished(const KernelRecord& /*kernel*/) override { look(); }
  void stalled(const StallRecord& stall) override { stalls_.add(stall); }
  void code_loaded(Address address, std::span<const std::byte> file) override { stalls_.add_program(address, file); }
  void span_ended(const SpanRecord& span) override;

  void finish();

private:
  void look() { counters_.consider(simulation_.core().now()); }
  void write_traffic(JsonWriter& json) const;

  Simulation& simulation_;
  std::vector<Instance> instances_;
  std::filesystem::path path_;
  CounterHistory counters_{simulation_.counters()};
  SpanHistory spans_;
  LineStalls stalls_{simulation_};
};

}  // namespace triveni::driver
