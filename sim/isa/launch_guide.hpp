// How fast-forwarding and sampling tell the GPU in what detail to carry out a launch.
#pragma once

#include "sim/core/simulation.hpp"

namespace triveni {

// It lives from a launch's acquire fence to its end. The GPU makes one pass over the grid, or several.
class LaunchGuide {
public:
  virtual ~LaunchGuide() = default;

  // The mode wanted for the coming pass. Beside a kernel at cycle level, that is what it gets in any case.
  virtual Mode mode() const = 0;
  // How many instructions a compute unit runs in a nominal cycle of functional mode.
  virtual std::uint64_t haste() const { return 1; }
  // The first work-group from this one on that is to run, or the number of groups if none is. Asked as a pass begins,
  // and whenever a group has started.
  virtual std::uint64_t next_group(std::uint64_t first) { return first; }
  // After a pass and its release fence. Returns nothing if another is to follow, or else when the launch is to end.
  virtual std::optional<Time> end_pass() { return 0; }
};

}  // namespace triveni
