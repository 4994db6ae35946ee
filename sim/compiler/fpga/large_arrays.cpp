#include "sim/compiler/fpga/large_arrays.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>

#include "sim/compiler/fpga/ir.hpp"

namespace triveni::fpga {
namespace {

constexpr std::uint64_t most_bytes_in_sight = 1024;
constexpr llvm::StringLiteral hiding_call = "__fpga_hide";

// For each element of an array, sroa searches the blocks that use it from their start. These two keep them short.
// An array with few uses will stay in memory, where one loop should fill it.
void cut_fillings(llvm::Instruction& array) {
  constexpr std::uint64_t piece = 1024;
  const std::uint64_t uses = array.getNumUses();
  for (llvm::User* user : llvm::to_vector(array.users())) {
    auto* filling = llvm::dyn_cast<llvm::MemSetInst>(user);
    const auto length = filling == nullptr || filling->isVolatile() ? std::nullopt : bits_in(*filling->getLength());
    if (!length || uses < piece || length->ugt(uses * piece)) continue;
    for (std::uint64_t from = 0, bytes = length->getZExtValue(); from < bytes; from += piece) {
      filling->getParent()->splitBasicBlock(filling);
      llvm::IRBuilder<> builder(filling);
      builder.CreateMemSet(builder.CreateConstGEP1_32(builder.getInt8Ty(), &array, from), filling->getValue(),
                           std::min(piece, bytes - from), filling->getDestAlign());
    }
    filling->eraseFromParent();
  }
}

void cut_long_blocks(llvm::Function& kernel) {
  constexpr unsigned most_accesses = 256;
  std::vector<llvm::Instruction*> cuts;
  for (llvm::BasicBlock& block : kernel) {
    unsigned accesses = 0;
    for (llvm::Instruction& instruction : block) {
      if (getLoadStorePointerOperand(&instruction) != nullptr && ++accesses % most_accesses == 0) {
        cuts.push_back(&instruction);
      }
    }
  }
  for (llvm::Instruction* cut : llvm::reverse(cuts)) cut->getParent()->splitBasicBlock(cut);
}

}  // namespace

// The call passes for an allocation, which nothing else can point into.
void hide_large_arrays(llvm::Function& kernel) {
  for (llvm::Instruction& instruction : kernel.getEntryBlock()) {
    auto* array = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
    if (array == nullptr || !array->isStaticAlloca()) continue;
    if (*array->getAllocationSize(kernel.getDataLayout()) <= most_bytes_in_sight) continue;
    llvm::IRBuilder<> builder(array->getNextNode());
    llvm::CallInst* hidden = builder.CreateCall(
        kernel.getParent()->getOrInsertFunction(hiding_call, array->getType(), array->getType()), array);
    hidden->setOnlyAccessesInaccessibleMemory();
    hidden->setDoesNotThrow();
    hidden->addRetAttr(llvm::Attribute::NoAlias);
    array->replaceUsesWithIf(hidden, [&](const llvm::Use& use) { return use.getUser() != hidden; });
  }
}

bool show_large_arrays(llvm::Function& kernel) {
  const std::vector<llvm::CallInst*> calls = calls_of(kernel, hiding_call);
  for (llvm::CallInst* call : calls) {
    cut_fillings(*call);
    replace(*call, call->getArgOperand(0));
  }
  if (!calls.empty()) cut_long_blocks(kernel);
  return !calls.empty();
}

}  // namespace triveni::fpga
