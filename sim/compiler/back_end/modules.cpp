#include "sim/compiler/back_end/modules.hpp"

#include <llvm-c/Transforms/PassBuilder.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/raw_ostream.h>

#include "sim/core/error.hpp"

namespace triveni::compiler {

std::unique_ptr<llvm::Module> read_bitcode(const std::string& path, llvm::LLVMContext& context) {
  auto file = llvm::MemoryBuffer::getFile(path);
  if (!file) throw Error("cannot read {}: {}", path, file.getError().message());
  auto module = llvm::getOwningLazyBitcodeModule(std::move(*file), context);
  if (!module) throw Error("cannot read {}: {}", path, toString(module.takeError()));
  return std::move(*module);
}

std::unique_ptr<llvm::Module> read_program(const std::string& path, llvm::LLVMContext& context) {
  std::unique_ptr<llvm::Module> program = read_bitcode(path, context);
  if (llvm::Error failure = program->materializeAll()) throw Error("{}", toString(std::move(failure)));
  return program;
}

void run_passes(llvm::Module& program, const char* passes, LLVMTargetMachineRef machine) {
  std::string complaint;
  llvm::raw_string_ostream complaints(complaint);
  if (verifyModule(program, &complaints)) throw Error("the compiler has made invalid code: {}", complaint);

  const std::unique_ptr<LLVMOpaquePassBuilderOptions, decltype(&LLVMDisposePassBuilderOptions)> options(
      LLVMCreatePassBuilderOptions(), LLVMDisposePassBuilderOptions);
  LLVMPassBuilderOptionsSetSLPVectorization(options.get(), 1);  // of the default pipelines
  if (LLVMErrorRef failure = LLVMRunPasses(llvm::wrap(&program), passes, machine, options.get())) {
    throw Error("{}", LLVMGetErrorMessage(failure));
  }
}

}  // namespace triveni::compiler
