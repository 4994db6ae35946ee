#include "sim/compiler/fpga/ir.hpp"

#include <llvm/IR/DebugInfoMetadata.h>

namespace triveni::fpga {
namespace {

void add_leaves(llvm::Type* type, std::uint64_t offset, const llvm::DataLayout& layout, std::vector<Leaf>& leaves) {
  const auto add_row = [&](llvm::Type* element, std::uint64_t count) {
    for (std::uint64_t at = 0; at < count; ++at) {
      add_leaves(element, offset + at * layout.getTypeAllocSize(element), layout, leaves);
    }
  };
  if (auto* structure = llvm::dyn_cast<llvm::StructType>(type)) {
    for (const auto [at, field] : llvm::enumerate(structure->elements())) {
      add_leaves(field, offset + layout.getStructLayout(structure)->getElementOffset(at), layout, leaves);
    }
  } else if (auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type)) {
    add_row(vector->getElementType(), vector->getNumElements());
  } else if (type->isArrayTy()) {
    add_row(type->getArrayElementType(), type->getArrayNumElements());
  } else if (type->isSized()) {
    const unsigned bits = layout.getTypeSizeInBits(type);
    for (unsigned from = 0; from < bits; from += 64)
      leaves.push_back({offset + from / 8, std::min(bits - from, 64U), type});
  }
}

}  // namespace

Place place_of(const llvm::DILocation* location) {
  if (location == nullptr) return {};
  return {location->getFilename().str(), location->getLine()};
}

Place place_of(const llvm::Instruction& instruction) {
  constexpr int furthest = 8;
  const llvm::Instruction* near = &instruction;
  for (int step = 0; near != nullptr && step < furthest; ++step) {
    if (near->getDebugLoc() && near->getDebugLoc().getLine() != 0) return place_of(near->getDebugLoc().get());
    near = near->user_empty() ? near->getNextNode() : near->user_back();
  }
  return place_of(*instruction.getFunction());
}

Place place_of(const llvm::Function& function) {
  const llvm::DISubprogram* source = function.getSubprogram();
  return source == nullptr ? Place{} : Place{source->getFilename().str(), source->getLine()};
}

llvm::StringRef callee_of(const llvm::Value& value) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&value);
  if (call == nullptr) return {};
  llvm::StringRef name = call->getCalledOperand()->getName();
  std::size_t length = 0;
  return name.consume_front("_Z") && !name.consumeInteger(10, length) ? name.take_front(length) : name;
}

std::vector<llvm::CallInst*> calls_of(llvm::Function& caller, llvm::StringRef callee) {
  std::vector<llvm::CallInst*> calls;
  for (llvm::Instruction& instruction : instructions(caller)) {
    if (callee_of(instruction) == callee) calls.push_back(llvm::cast<llvm::CallInst>(&instruction));
  }
  return calls;
}

std::uint64_t constant_argument(const llvm::CallInst& call, unsigned index, std::string_view what) {
  const auto* number = llvm::dyn_cast<llvm::ConstantInt>(call.getArgOperand(index));
  if (number == nullptr || number->isNegative() || number->getValue().getActiveBits() > 31) {
    throw SourceError(place_of(call), fmt::format("{} must be a constant from 0 to 2^31 - 1", what));
  }
  return number->getZExtValue();
}

std::optional<llvm::APInt> bits_in(const llvm::Value& value) {
  if (const auto* real = llvm::dyn_cast<llvm::ConstantFP>(&value)) return real->getValueAPF().bitcastToAPInt();
  if (const auto* integer = llvm::dyn_cast<llvm::ConstantInt>(&value)) return integer->getValue();
  return std::nullopt;
}

void replace(llvm::Instruction& instruction, llvm::Value* replacement) {
  instruction.replaceAllUsesWith(replacement);
  instruction.eraseFromParent();
}

std::vector<Leaf> leaves_of(llvm::Type* type, const llvm::DataLayout& layout) {
  std::vector<Leaf> leaves;
  add_leaves(type, 0, layout, leaves);
  return leaves;
}

}  // namespace triveni::fpga
