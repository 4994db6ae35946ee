#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "sim/driver/driver.hpp"

namespace triveni::driver {

struct Replayed {
  bool cut_short = false;             // the recording stopped before its program's end
  std::vector<std::string> warnings;  // that, and reads that returned other data than in the recording
};

// Makes a trace's calls on a driver that has not been used yet. Throws an Error that names the cause and the place.
Replayed replay(const std::filesystem::path& path, Driver& driver);

}  // namespace triveni::driver
