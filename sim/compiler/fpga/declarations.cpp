#include "sim/compiler/fpga/declarations.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>

#include "sim/compiler/fpga/ir.hpp"

namespace triveni::fpga {
namespace {

constexpr char numbered = '#';  // no name in the source starts so

// An annotation has what it is about, and then its text: the attribute's name and numbers.
void read_annotation(const llvm::User& annotation, Declaration* declaration) {
  llvm::StringRef text;
  if (declaration == nullptr || !getConstantStringInfo(annotation.getOperand(1), text)) return;
  if (!text.consume_front("fpga.")) return;
  auto [name, rest] = text.split(' ');
  std::vector<std::uint32_t>& numbers = declaration->attributes[name.str()] = {};
  for (std::uint32_t number = 0; !rest.consumeInteger(10, number); rest = rest.ltrim()) numbers.push_back(number);
}

// A use that the optimiser cannot see through stops it from making values of an array.
void keep_in_memory(llvm::Instruction& before, llvm::Value& array) {
  llvm::IRBuilder<> builder(&before);
  llvm::CallInst* keep = builder.CreateCall(
      before.getModule()->getOrInsertFunction("__fpga_keep", builder.getVoidTy(), array.getType()), &array);
  keep->setOnlyAccessesInaccessibleMemory();
  keep->addParamAttr(0, llvm::Attribute::NoCapture);
}

}  // namespace

std::uint32_t Declaration::number(const std::string& attribute, std::uint32_t otherwise, std::uint64_t least,
                                  std::uint64_t most) const {
  if (!has(attribute)) return otherwise;
  std::uint64_t product = 1;
  for (const std::uint32_t factor : attributes.at(attribute)) product = std::min(product * factor, most + 1);
  if (attributes.at(attribute).empty() || product < least || product > most) {
    throw SourceError(place, fmt::format("the attribute {} of {} must be from {} to {}", attribute, name, least, most));
  }
  return product;
}

Declarations::Declarations(llvm::Module& module, Program& program) : program_(program) {
  for (llvm::GlobalVariable& variable : module.globals()) {
    llvm::SmallVector<llvm::DIGlobalVariableExpression*, 1> descriptions;
    variable.getDebugInfo(descriptions);
    if (descriptions.empty() || descriptions[0]->getVariable()->getName().empty()) continue;
    const llvm::DIGlobalVariable& source = *descriptions[0]->getVariable();
    declare(variable, source.getName(), {source.getFilename().str(), source.getLine()});
  }
  for (llvm::Function& function : module) {
    functions_[function.getName().str()] = {function.getName().str(), place_of(function)};
    read_variables(function);
    read_annotations(function);
  }
  if (llvm::GlobalVariable* annotations = module.getNamedGlobal("llvm.global.annotations")) {
    for (const llvm::Use& entry : annotations->getInitializer()->operands()) {
      const auto& annotation = llvm::cast<llvm::User>(*entry);
      read_annotation(annotation, find(*annotation.getOperand(0)->stripPointerCasts()));
    }
    annotations->eraseFromParent();
  }
}

Declaration Declarations::of(const llvm::Value& value) const {
  if (llvm::isa<llvm::Function>(value)) return functions_.find(value.getName())->second;
  if (const auto number = number_of(value)) return variables_[*number];
  // Clang calls the first contents of an array __const.FUNCTION.ARRAY.
  if (value.getName().starts_with("__const.")) return {value.getName().rsplit('.').second.str()};
  return {value.getName().starts_with("__fpga_scratch") ? "work-group functions" : "a temporary"};
}

std::optional<std::uint32_t> Declarations::number_of(const llvm::Value& variable) const {
  llvm::StringRef name = variable.getName();
  std::uint32_t number = 0;
  if (!name.consume_front({&numbered, 1}) || name.consumeInteger(10, number) || number >= variables_.size()) return {};
  return number;
}

std::uint32_t Declarations::index_of(const Place& place) {
  if (place.line == 0) return 0;
  const auto [entry, is_new] = places_.try_emplace({place.file, place.line}, program_.places.size());
  if (is_new) program_.places.push_back(place);
  return entry->second;
}

Declaration& Declarations::declare(llvm::Value& variable, llvm::StringRef name, const Place& place) {
  variable.setName(fmt::format("{}{}.", numbered, variables_.size()));
  return variables_.emplace_back(Declaration{name.str(), place});
}

Declaration* Declarations::find(const llvm::Value& value) {
  if (llvm::isa<llvm::Function>(value)) return &functions_[value.getName().str()];
  const auto number = number_of(value);
  return number ? &variables_[*number] : nullptr;
}

void Declarations::read_variables(llvm::Function& function) {
  for (llvm::Instruction& instruction : instructions(function)) {
    for (const llvm::DbgVariableRecord& record : filterDbgVars(instruction.getDbgRecordRange())) {
      auto* slot = llvm::dyn_cast_or_null<llvm::AllocaInst>(record.getAddress());
      if (slot == nullptr) continue;
      const llvm::DILocalVariable& source = *record.getVariable();
      Declaration& declaration = declare(*slot, source.getName(), {source.getFilename().str(), source.getLine()});
      if (!source.isParameter() || function.getCallingConv() != llvm::CallingConv::AMDGPU_KERNEL) continue;
      llvm::Argument& argument = *function.getArg(source.getArg() - 1);
      argument.setName(slot->getName() + "argument");
      declaration.is_restricted = argument.hasNoAliasAttr();
    }
    instruction.dropDbgRecords();
  }
}

void Declarations::read_annotations(llvm::Function& function) {
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(instructions(function))) {
    if (callee_of(instruction).starts_with("llvm.ptr.annotation")) {  // of a structure's field
      replace(instruction, instruction.getOperand(0));
    } else if (callee_of(instruction).starts_with("llvm.var.annotation")) {
      llvm::Value& variable = *instruction.getOperand(0)->stripPointerCasts();
      Declaration* declaration = find(variable);
      read_annotation(instruction, declaration);
      const bool is_array = llvm::isa<llvm::AllocaInst>(variable) &&
                            !llvm::cast<llvm::AllocaInst>(variable).getAllocatedType()->isPointerTy();
      if (is_array && declaration != nullptr && declaration->has("memory")) keep_in_memory(instruction, variable);
      instruction.eraseFromParent();
    }
  }
}

}  // namespace triveni::fpga
