#include "sim/compiler/cpu/target.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

#include "sim/compiler/back_end/modules.hpp"
#include "sim/core/error.hpp"

namespace triveni::compiler::cpu {
namespace {

// What Steamroller has in common with today's hosts: not FMA4, XOP or TBM, and not AVX2.
constexpr const char* triple = "x86_64-pc-linux-gnu";
constexpr const char* base_processor = "x86-64-v2";
constexpr const char* features = "+avx,+fma,+f16c,+bmi,+lzcnt";

LLVMTargetMachineRef make_machine() {
  LLVMInitializeX86TargetInfo();
  LLVMInitializeX86Target();
  LLVMInitializeX86TargetMC();
  LLVMInitializeX86AsmPrinter();
  LLVMInitializeX86AsmParser();
  return LLVMCreateTargetMachine(LLVMGetTargetFromName("x86-64"), triple, base_processor, features,
                                 LLVMCodeGenLevelDefault, LLVMRelocPIC, LLVMCodeModelDefault);
}

// A barrier is the only call that must not be moved or copied into a branch.
void adopt_call(llvm::CallBase& call) {
  call.setCallingConv(llvm::CallingConv::C);
  call.removeFnAttr(llvm::Attribute::Convergent);
}

}  // namespace

Machine::Machine() : machine_(make_machine(), LLVMDisposeTargetMachine) {}

void Machine::adopt(llvm::Module& program) {
  for (llvm::Function& function : program) {
    if (function.isDeclaration()) continue;
    function.setCallingConv(llvm::CallingConv::C);
    function.addFnAttr("target-cpu", base_processor);
    function.addFnAttr("target-features", features);
    function.addFnAttr("tune-cpu", "bdver3");
    function.addFnAttr("frame-pointer", "none");
    // The instructions for estimates give different bits on different hosts.
    function.addFnAttr("reciprocal-estimates", "none");
    function.addFnAttr(llvm::Attribute::NoUnwind);
    function.setUWTableKind(llvm::UWTableKind::None);
    function.removeFnAttr(llvm::Attribute::Convergent);
    for (llvm::Instruction& instruction : instructions(function)) {
      if (auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) adopt_call(*call);
    }
  }
}

void Machine::run_passes(llvm::Module& program, const char* passes) const {
  compiler::run_passes(program, passes, machine_.get());
}

void Machine::write_object(llvm::Module& program, const std::string& path) const {
  // So that the linker can drop what is not called.
  for (llvm::Function& function : program) {
    if (!function.isDeclaration()) function.setSection(".text." + function.getName().str());
  }
  char* failure = nullptr;
  if (LLVMTargetMachineEmitToFile(machine_.get(), llvm::wrap(&program), path.c_str(), LLVMObjectFile, &failure) != 0) {
    throw Error("{}", failure);
  }
}

}  // namespace triveni::compiler::cpu
