// Brings each kernel to the shape that aoc would build a pipeline from. It keeps the loops and the accesses that the
// source wrote, so it has no vectoriser, and no unswitching or peeling.
#pragma once

#include <vector>

#include "sim/compiler/fpga/kernels.hpp"

namespace triveni::fpga {

// Afterwards each kernel is one function, whose every cycle is a loop with one way in and one way round.
std::vector<Draft> optimise(llvm::Module& program, const std::vector<compiler::Kernel>& kernels,
                            Declarations& declarations);

}  // namespace triveni::fpga
