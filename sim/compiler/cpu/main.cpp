// triveni-cpu-back-end: turns the bitcode of an OpenCL C program into an x86-64 object with a function for each
// kernel that runs one work-group.
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

#include <iostream>

#include "sim/compiler/back_end/interface.hpp"
#include "sim/compiler/back_end/modules.hpp"
#include "sim/compiler/cpu/barriers.hpp"
#include "sim/compiler/cpu/group.hpp"
#include "sim/compiler/cpu/library.hpp"
#include "sim/compiler/cpu/target.hpp"
#include "sim/core/error.hpp"
#include "sim/isa/cpu_kernel.hpp"

namespace triveni::compiler::cpu {
namespace {

// Gets private variables into registers before the step is split. Passes that merge paths come only afterwards,
// since they would hide which values are the same for all items.
constexpr const char* tidying_passes =
    "globaldce,cgscc(inline,function-attrs,function(sroa,early-cse,simplifycfg,instcombine<no-verify-fixpoint>,"
    "loop(loop-rotate,indvars,loop-unroll-full),sroa,instcombine<no-verify-fixpoint>,simplifycfg))";

// x86 traps where OpenCL C gives an unspecified value.
void guard_division(llvm::Instruction& division) {
  llvm::IRBuilder<> builder(&division);
  llvm::Type* type = division.getType();
  const auto frozen = [&](unsigned index) {
    llvm::Value* operand = division.getOperand(index);
    if (!llvm::isa<llvm::ConstantInt>(operand)) division.setOperand(index, builder.CreateFreeze(operand));
    return division.getOperand(index);
  };
  llvm::Value* divisor = frozen(1);
  llvm::Value* traps = builder.CreateIsNull(divisor);
  if (division.getOpcode() == llvm::Instruction::SDiv || division.getOpcode() == llvm::Instruction::SRem) {
    llvm::Value* negates = builder.CreateICmpEQ(divisor, llvm::Constant::getAllOnesValue(type));
    if (negates != builder.getFalse()) {
      llvm::Value* lowest = llvm::ConstantInt::get(type, llvm::APInt::getSignedMinValue(type->getScalarSizeInBits()));
      traps = builder.CreateOr(traps, builder.CreateAnd(negates, builder.CreateICmpEQ(frozen(0), lowest)));
    }
  }
  division.setOperand(1, builder.CreateSelect(traps, llvm::ConstantInt::get(type, 1), divisor));
}

// Programs cast pointers to vectors that are not aligned, which GPUs allow.
template <typename Access>
void relax_alignment(llvm::Instruction& instruction) {
  auto* access = llvm::dyn_cast<Access>(&instruction);
  if (access != nullptr) access->setAlignment(std::min(access->getAlign(), llvm::Align(8)));
}

// Returns whether the program was compiled with -cl-opt-disable.
bool prepare(llvm::Module& program) {
  bool unoptimised = false;
  for (llvm::Function& function : program) {
    if (function.hasOptNone()) {
      unoptimised = true;
      function.removeFnAttr(llvm::Attribute::OptimizeNone);
    }
    for (llvm::Argument& argument : function.args()) {
      // `restrict` would let accesses cross barriers.
      if (!argument.hasStructRetAttr()) argument.removeAttr(llvm::Attribute::NoAlias);
      if (!argument.hasByValAttr() && !argument.hasStructRetAttr()) argument.removeAttr(llvm::Attribute::Alignment);
    }
    for (llvm::Instruction& instruction : instructions(function)) {
      if (instruction.isIntDivRem()) guard_division(instruction);
      relax_alignment<llvm::LoadInst>(instruction);
      relax_alignment<llvm::StoreInst>(instruction);
    }
  }
  return unoptimised;
}

// Of the variables of a function and of all that it calls.
std::uint64_t private_bytes(const llvm::Function& function, llvm::SmallPtrSet<const llvm::Function*, 8>& counted) {
  std::uint64_t bytes = 0;
  if (!counted.insert(&function).second) return bytes;
  for (const llvm::Instruction& instruction : instructions(function)) {
    if (const auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction)) {
      bytes += function.getDataLayout().getTypeAllocSize(variable->getAllocatedType());
    }
    const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    if (call != nullptr && call->getCalledFunction() != nullptr)
      bytes += private_bytes(*call->getCalledFunction(), counted);
  }
  return bytes;
}

void record_memory(Kernel& kernel, const Step& step) {
  llvm::SmallPtrSet<const llvm::Function*, 8> counted;
  std::uint64_t bytes = private_bytes(*step.function, counted);
  for (const Storage& storage : step.storage) {
    if (storage.for_each_item) bytes += step.function->getDataLayout().getTypeAllocSize(storage.type);
  }
  if (std::max(bytes, step.local_bytes) > 1 << 30) {
    throw Error("kernel {} has more than 1 GiB of private or local variables",
                kernel.description[".name"].get<std::string>());
  }
  kernel.description[".group_segment_fixed_size"] = step.local_bytes;
  kernel.description[".private_segment_fixed_size"] = bytes;
}

void add_note(llvm::Module& program, const std::string& content) {
  const std::array<std::uint32_t, 3> header{x86::note_owner.size() + 1, static_cast<std::uint32_t>(content.size()),
                                            x86::code_version};
  std::string note(reinterpret_cast<const char*>(header.data()), sizeof header);
  for (const std::string& part : {std::string(x86::note_owner) + '\0', content}) {
    note += part;
    note.resize(llvm::alignTo(note.size(), 4));
  }
  llvm::Constant* bytes = llvm::ConstantDataArray::getString(program.getContext(), note, false);
  auto* variable = llvm::cast<llvm::GlobalVariable>(program.getOrInsertGlobal("triveni.note", bytes->getType()));
  variable->setInitializer(bytes);
  variable->setConstant(true);
  variable->setSection(".note.triveni");
  variable->setAlignment(llvm::Align(4));
}

void compile(const std::string& input, const std::string& own, const std::string& pocl, const std::string& output) {
  llvm::LLVMContext context;
  const Machine machine;
  const std::unique_ptr<llvm::Module> program = read_program(input, context);

  const std::vector<std::string> formats = lower_printf(*program);
  std::vector<Kernel> kernels = describe_kernels(*program, !formats.empty());
  const bool unoptimised = prepare(*program);
  link_built_ins(*program, own, pocl);
  Machine::adopt(*program);

  std::vector<llvm::Function*> functions(kernels.size());
  std::ranges::transform(kernels, functions.begin(), &Kernel::function);
  std::vector<Step> steps = make_steps(*program, functions);
  machine.run_passes(*program, tidying_passes);
  for (std::size_t index = 0; index < kernels.size(); ++index) {
    split_at_barriers(steps[index]);
    record_memory(kernels[index], steps[index]);
    make_group_function(kernels[index], steps[index]);
    steps[index].function->eraseFromParent();
  }
  machine.run_passes(*program, unoptimised ? "globaldce,function(sroa)" : "default<O3>");
  add_note(*program, metadata_of(kernels, formats));
  machine.write_object(*program, output);
}

}  // namespace
}  // namespace triveni::compiler::cpu

int main(int count, char** words) {
  try {
    if (count != 5) throw triveni::Error("this program is run by triveni itself; use `triveni compile --device cpu`");
    triveni::compiler::cpu::compile(words[1], words[2], words[3], words[4]);
    return 0;
  } catch (const std::exception& error) {
    std::cerr << "error: " << error.what() << '\n';
    return 1;
  }
}
