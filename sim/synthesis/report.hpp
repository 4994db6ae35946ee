#pragma once

#include <map>
#include <string>

#include "sim/synthesis/design.hpp"

namespace triveni::fpga {

// What was built for each line of the source, and what it costs.
// `sources` has the text of each file by its name, as an image does.
std::string report(const Design& design, const std::map<std::string, std::string>& sources);

}  // namespace triveni::fpga
