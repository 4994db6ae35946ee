#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "sim/core/error.hpp"
#include "sim/driver/trace/records.hpp"

namespace triveni::driver {

// The program would have done something else on this machine than the trace holds.
class Inexact : public Error {
public:
  using Error::Error;
};

struct ReplayOptions {
  trace::Setup setup;    // of the machine that replays
  bool inexact = false;  // go on, rather than throw Inexact
  bool sampled = false;  // so reads return other data than in the recording
};

struct Replayed {
  bool cut_short = false;             // the recording stopped before its program's end
  std::vector<std::string> warnings;  // that, reads that returned other data than in the recording, and so on
  std::string inexact;                // what Inexact would have said
};

// Makes a trace's calls on a driver that has not been used yet. Throws an Error that names the cause and the place.
Replayed replay(const std::filesystem::path& path, Driver& driver, const ReplayOptions& options = {});

}  // namespace triveni::driver
