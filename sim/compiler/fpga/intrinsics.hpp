// Makes the nodes of the functions that LLVM knows, and of scalar maths functions.
#pragma once

#include <optional>

#include "sim/compiler/fpga/values.hpp"

namespace triveni::fpga {

// Nothing if the function is neither.
std::optional<Parts> compute_call(const llvm::CallInst& call, Values& values);

}  // namespace triveni::fpga
