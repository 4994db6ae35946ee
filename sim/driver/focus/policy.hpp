// Decides in what detail each launch is simulated.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "sim/driver/command.hpp"
#include "sim/isa/devices.hpp"

namespace triveni::driver {

// How a launch's figures came about.
enum class Timing : std::uint8_t { timed, warm_up, fast_forwarded, estimated };

class Policy : public Observer {
public:
  virtual void submitted(CommandId /*id*/, const Command& /*command*/) {}
  // A region's mark has taken effect.
  virtual void passed(const Marker& /*mark*/) {}
  // A device is about to start a launch. One that a kernel has enqueued has the command 0.
  virtual std::unique_ptr<LaunchGuide> take_up_on_gpu(CommandId id, KernelLaunch& launch) = 0;
  virtual void take_up_elsewhere(CommandId /*id*/, const Launch& /*launch*/) {}

  // Until kernel_finished() has been called for it.
  virtual Timing timing_of(const KernelRecord& kernel) const = 0;
  // Adds its member to stats.json, at the end of the run.
  virtual void conclude(nlohmann::ordered_json& file) = 0;
};

}  // namespace triveni::driver
