// A program as text, for people.
#pragma once

#include <string>

#include "sim/fpga/graph.hpp"

namespace triveni::fpga {

// The program must be valid.
std::string listing_of(const Program& program);

}  // namespace triveni::fpga
