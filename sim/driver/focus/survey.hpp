// A first look through a whole trace: its GPU launches, and which of them later work depends on.
#pragma once

#include <filesystem>

#include "sim/driver/command.hpp"

namespace triveni::driver {

struct Survey {
  // What may be left out of a launch that is no sample.
  enum class Freedom : std::uint8_t {
    skip,     // everything, as its results steer no kernel
    execute,  // its timing
    none,     // it works together with other launches or with the host
  };

  struct Kernel {
    std::string name;
    bool may_reorder_groups = true;
  };

  struct Launch {
    CommandId command = 0;
    std::uint32_t kernel = 0;
    Freedom freedom = Freedom::skip;
    // A character for its shape, and one for each argument that may change its work. It numbers the values that the
    // kernel's launches have had there, up to `many`.
    std::string traits;
  };

  static constexpr char many = 64;

  std::vector<Kernel> kernels;
  std::vector<Launch> launches;
};

Survey take_survey(const std::filesystem::path& trace);

}  // namespace triveni::driver
