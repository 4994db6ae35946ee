#include "sim/compiler/fpga/program_data.hpp"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Operator.h>

#include <bit>
#include <cstring>

#include "sim/compiler/fpga/ir.hpp"
#include "sim/fpga/validation.hpp"

namespace triveni::fpga {

std::uint64_t take_room(std::uint64_t& used, std::uint64_t bytes, llvm::Align alignment, const Declaration& object) {
  // An array starts at a word of its memory, however wide synthesis makes that.
  constexpr std::uint64_t widest_word = 256;
  const std::uint64_t offset =
      llvm::alignTo(used, std::max(alignment.value(), std::min(std::bit_floor(bytes), widest_word)));
  used = offset + bytes;
  if (used > limits::memory_bytes) {
    throw SourceError(object.place, fmt::format("with {}, the variables of its address space take more than {} MiB",
                                                object.name, limits::memory_bytes >> 20));
  }
  return offset;
}

std::uint64_t ProgramData::offset_of(const llvm::GlobalVariable& variable) {
  if (offsets_.contains(&variable)) return offsets_[&variable];
  if (variable.isDeclaration()) throw Error("the variable {} is not defined", variable.getName().str());
  const llvm::DataLayout& layout = variable.getDataLayout();
  std::uint64_t used = program_.data.size();
  const std::uint64_t offset = take_room(used, layout.getTypeAllocSize(variable.getValueType()),
                                         layout.getPreferredAlign(&variable), declarations_.of(variable));
  program_.data.resize(used);
  offsets_[&variable] = offset;
  write(*variable.getInitializer(), offset, variable);
  return offset;
}

void ProgramData::write(const llvm::Constant& value, std::uint64_t offset, const llvm::GlobalVariable& owner) {
  const llvm::DataLayout& layout = owner.getDataLayout();
  if (value.isNullValue() || llvm::isa<llvm::UndefValue>(value)) return;
  if (const auto* row = llvm::dyn_cast<llvm::ConstantDataSequential>(&value)) {
    llvm::copy(row->getRawDataValues(), &program_.data[offset]);
  } else if (llvm::isa<llvm::ConstantAggregate>(value)) {
    auto* structure = llvm::dyn_cast<llvm::StructType>(value.getType());
    for (unsigned at = 0; at < value.getNumOperands(); ++at) {
      const llvm::Constant& part = *value.getAggregateElement(at);
      const std::uint64_t within = structure != nullptr ? layout.getStructLayout(structure)->getElementOffset(at)
                                                        : at * layout.getTypeAllocSize(part.getType());
      write(part, offset + within, owner);
    }
  } else if (const auto bits = bits_in(value)) {
    StoreIntToMemory(*bits, &program_.data[offset], layout.getTypeStoreSize(value.getType()));
  } else {
    write_address(value, offset, owner);
  }
}

void ProgramData::write_address(const llvm::Constant& value, std::uint64_t offset, const llvm::GlobalVariable& owner) {
  const llvm::DataLayout& layout = owner.getDataLayout();
  const llvm::Value* pointer = llvm::isa<llvm::PtrToIntOperator>(value) ? value.getOperand(0) : &value;
  const std::uint64_t bytes = layout.getTypeStoreSize(value.getType());
  llvm::APInt within(layout.getIndexTypeSizeInBits(pointer->getType()), 0);
  const llvm::Value* base = pointer->stripAndAccumulateConstantOffsets(layout, within, true);
  std::uint64_t address = within.getSExtValue();
  if (const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(base); variable != nullptr && bytes == 8) {
    address += offset_of(*variable);
    program_.relocations.push_back(offset);
  } else if (llvm::isa<llvm::ConstantPointerNull>(base)) {
    if (bytes == 4) address = null_on_chip;
  } else if (const auto number = llvm::Operator::getOpcode(base) == llvm::Instruction::IntToPtr
                                     ? bits_in(*llvm::cast<llvm::User>(base)->getOperand(0))
                                     : std::nullopt) {
    address += number->getZExtValue();
  } else {
    const Declaration declaration = declarations_.of(owner);
    throw SourceError(declaration.place, "the loader cannot work out the first value of " + declaration.name);
  }
  std::memcpy(&program_.data[offset], &address, bytes);
}

}  // namespace triveni::fpga
