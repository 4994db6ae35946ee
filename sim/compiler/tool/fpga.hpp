// The recipe for the FPGA: OpenCL C in Intel's dialect to LLVM bitcode, and bitcode to an image.
#pragma once

#include <map>
#include <string>

#include "sim/compiler/tool/front_end.hpp"
#include "sim/compiler/tool/workshop.hpp"

namespace triveni::compiler::fpga {

Dialect dialect();

std::string make_executable(Workshop& workshop, const std::string& bitcode);

// Puts the text of each file in the image, for reports.
void add_sources(std::string& image, std::map<std::string, std::string> sources);

}  // namespace triveni::compiler::fpga
