// A program as text, for people.
#pragma once

#include <string>
#include <string_view>

#include "sim/fpga/graph.hpp"

namespace triveni::fpga {

// The program must be valid. An empty `only` stands for every kernel.
std::string listing_of(const Program& program, std::string_view only = {});

}  // namespace triveni::fpga
