// Carries out a plan of samples. What is left out of a launch takes its estimated time on the simulated clock, and
// adds its estimated counts, so the host, the queues and all observers go on as they would have.
#pragma once

#include <deque>
#include <set>

#include "sim/driver/focus/policy.hpp"
#include "sim/driver/focus/stratum.hpp"

namespace triveni::driver {

class Sampler final : public Policy {
public:
  Sampler(Simulation& simulation, Plan plan);

  std::unique_ptr<LaunchGuide> take_up_on_gpu(CommandId id, KernelLaunch& launch) override;
  void kernel_finished(const KernelRecord& kernel) override;
  Timing timing_of(const KernelRecord& kernel) const override;
  void conclude(nlohmann::ordered_json& file) override;

private:
  class Guide;

  // When a launch gets an estimate for it.
  enum class CounterKind : std::uint8_t { never, if_skipped, always };

  struct KernelSummary {
    std::uint64_t launches = 0;
    std::uint64_t estimated = 0;
    std::uint64_t executed = 0;  // functionally, in part or whole
    Time time = 0;
    double error = 0;
  };

  // Adds what is missing from each change since `before`.
  void top_up(const std::vector<std::uint64_t>& before, const std::vector<double>& changes, bool was_executed);

  Simulation& simulation_;
  ComputeDevice::Properties gpu_;
  Time fill_time_;
  double share_;
  std::vector<Plan::Launch> launches_;
  std::deque<Stratum> strata_;
  std::vector<std::pair<Counter*, CounterKind>> counters_;
  std::set<const KernelRecord*> estimated_;
  std::map<std::string, KernelSummary> kernels_;
};

}  // namespace triveni::driver
