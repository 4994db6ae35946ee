#pragma once

#include <string>

#include "sim/synthesis/design.hpp"

namespace triveni::fpga {

// What was built for each line of the source, and what it costs.
std::string report(const Design& design);

}  // namespace triveni::fpga
