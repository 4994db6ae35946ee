// Reads LLVM's modules, and runs its passes on them.
#pragma once

#include <llvm-c/TargetMachine.h>
#include <llvm/IR/Module.h>

#include <memory>
#include <string>

namespace triveni::compiler {

// Reads the bodies of functions only when they are needed.
std::unique_ptr<llvm::Module> read_bitcode(const std::string& path, llvm::LLVMContext& context);
// Reads them all.
std::unique_ptr<llvm::Module> read_program(const std::string& path, llvm::LLVMContext& context);

// `passes` as opt writes them.
void run_passes(llvm::Module& program, const char* passes, LLVMTargetMachineRef machine);

}  // namespace triveni::compiler
