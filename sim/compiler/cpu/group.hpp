#pragma once

#include "sim/compiler/back_end/interface.hpp"
#include "sim/compiler/cpu/step.hpp"

namespace triveni::compiler::cpu {

// Makes the function that runs one work-group (sim/isa/cpu_kernel.hpp). It has a loop over the items for the start
// and for each barrier, into which the step is inlined.
llvm::Function* make_group_function(const Kernel& kernel, const Step& step);

}  // namespace triveni::compiler::cpu
