// Makes one function of each kernel, with all that it calls inside it and all that its attributes fix filled in.
#pragma once

#include <llvm/IR/Module.h>

#include <vector>

#include "sim/compiler/back_end/interface.hpp"
#include "sim/compiler/fpga/declarations.hpp"
#include "sim/fpga/graph.hpp"

namespace triveni::fpga {

// A kernel on its way from LLVM's code to a graph.
struct Draft {
  compiler::Kernel interface;
  Kernel graph;

  llvm::Function& function() const { return *interface.function; }
};

// Leaves only the kernels external. Refuses recursion.
void mark_for_inlining(llvm::Module& program, const std::vector<compiler::Kernel>& kernels);

// Of a kernel that calls nothing more. An autorun kernel gives one for each of its compute units.
std::vector<Draft> specialise(const compiler::Kernel& interface, Declarations& declarations);

// Copies and fills of memory become loads and stores.
void expand_copies(llvm::Function& kernel);

}  // namespace triveni::fpga
