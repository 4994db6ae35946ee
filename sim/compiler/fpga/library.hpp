// Links a program with the built-in functions that it uses.
#pragma once

#include <llvm/IR/Module.h>

#include <filesystem>
#include <optional>

#include "sim/fpga/operators.hpp"

namespace triveni::fpga {

// The operator that stands for a scalar maths function of the GPU's library.
std::optional<Operator> operator_for(llvm::StringRef function);

// `own` is the folder of triveni's libraries, and `rocm` that of the GPU's. What the fabric cannot do is an Error.
void link_built_ins(llvm::Module& program, const std::filesystem::path& own, const std::filesystem::path& rocm);

}  // namespace triveni::fpga
