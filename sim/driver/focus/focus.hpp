// Where a run looks closely: its regions of interest, and the launches that it times, fast-forwards or samples.
// docs/sampling.md describes all three. The driver tells it of commands, and the statistics ask it for their part.
#pragma once

#include "sim/driver/focus/regions.hpp"
#include "sim/system/configuration.hpp"

namespace triveni::driver {

class Focus final : public Observer {
public:
  explicit Focus(Simulation& simulation) : simulation_(simulation), regions_(simulation) {}

  // Call it last, when the driver and the other observers have seen the configured mode.
  void start(const Configuration& configuration);
  // Null if every launch is treated alike.
  Policy* policy() const { return policy_.get(); }
  void pass(const Marker& mark);

  // Members for a launch's object and for the file's, each with its comma; or nothing.
  std::string json_of(const KernelRecord& kernel) const;
  std::string concluding_json();

private:
  void kernel_finished(const KernelRecord& kernel) override;

  Simulation& simulation_;
  Regions regions_;
  std::unique_ptr<Policy> policy_;
};

}  // namespace triveni::driver
