// The recipe for the GPU: OpenCL C to LLVM bitcode, and bitcode to a gfx700 code object.
#pragma once

#include <string>

#include "sim/compiler/options.hpp"
#include "sim/compiler/tool/front_end.hpp"
#include "sim/compiler/tool/workshop.hpp"

namespace triveni::compiler::gpu {

Dialect dialect();

std::string make_executable(Workshop& workshop, const std::string& bitcode, const Options& options);

}  // namespace triveni::compiler::gpu
