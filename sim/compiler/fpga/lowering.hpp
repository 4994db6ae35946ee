// Turns an optimised kernel into nodes.
#pragma once

#include "sim/compiler/fpga/declarations.hpp"
#include "sim/compiler/fpga/kernels.hpp"
#include "sim/compiler/fpga/program_data.hpp"

namespace triveni::fpga {

// The graph is valid only once it has been tidied.
void lower(Draft& draft, Declarations& declarations, ProgramData& data);

}  // namespace triveni::fpga
