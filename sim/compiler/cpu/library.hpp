// Links a program with the built-in functions that it uses.
#pragma once

#include <llvm/IR/Module.h>

#include <string>

namespace triveni::compiler::cpu {

// `own` is the bitcode of built_ins/all.cl. Leaves all definitions internal, except what the code generator may call.
void link_built_ins(llvm::Module& program, const std::string& own, const std::string& pocl);

}  // namespace triveni::compiler::cpu
