// Which launches of a trace are the samples. Launches that look alike form a stratum, which is estimated by itself.
#pragma once

#include <optional>

#include "sim/driver/focus/survey.hpp"

namespace triveni::driver {

struct Plan {
  struct Stratum {
    Survey::Kernel kernel;
    bool must_execute = false;
    std::uint64_t launches = 0;
    std::vector<std::uint64_t> samples;  // their places among those launches, in order
    double share = 1;                    // of its grid, that a sample may simulate
  };

  struct Launch {
    CommandId command = 0;
    std::uint32_t stratum = 0;
    std::optional<std::uint32_t> warms_up;  // the stratum of a sample that follows
  };

  double share = 0;
  std::vector<Stratum> strata;
  std::vector<Launch> launches;  // in order, without those that must be simulated in any case
};

// The same survey always gives the same plan, so that all points of a sweep have the same samples.
Plan make_plan(const Survey& survey, double share);

// A number from 0 up to 1 that looks random, and depends only on the arguments.
double jitter(std::uint64_t series, std::uint64_t index);

}  // namespace triveni::driver
