#include "sim/compiler/cpu/library.hpp"

#include <llvm/Linker/Linker.h>

#include <algorithm>
#include <array>

#include "sim/compiler/back_end/modules.hpp"
#include "sim/core/error.hpp"

namespace triveni::compiler::cpu {
namespace {

constexpr std::array generator_calls{"memcpy", "memmove", "memset"};

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
  return text;
}

// All address spaces are one on the CPU, and differ only in mangled names.
std::string own_name(llvm::StringRef name) {
  std::string generic = name.str();
  for (const char* space : {"U8CLglobal", "U7CLlocal", "U9CLprivate"})
    generic = replaced(generic, space, "U9CLgeneric");
  return generic;
}

// PoCL puts _cl_ before each function's name, and has few for the generic address space. Those with the plain
// names are for SPIR, and pass wide vectors differently.
std::string pocl_name(llvm::StringRef name) {
  constexpr std::string_view prefix = "_cl_";
  std::size_t length = 0;
  if (!name.consume_front("_Z") || name.consumeInteger(10, length)) return {};
  return fmt::format("_Z{}{}{}", length + prefix.size(), prefix, replaced(name.str(), "U9CLgeneric", "U9CLprivate"));
}

void link(llvm::Module& program, const std::string& path, std::string (*other_name)(llvm::StringRef)) {
  std::unique_ptr<llvm::Module> library = read_bitcode(path, program.getContext());
  library->setDataLayout(program.getDataLayout());
  library->setTargetTriple(program.getTargetTriple());
  const auto defines = [&](llvm::StringRef name) {
    const llvm::Function* function = library->getFunction(name);
    return function != nullptr && !function->isDeclaration();
  };
  for (llvm::Function& wanted : llvm::make_early_inc_range(program)) {
    const std::string name = other_name(wanted.getName());
    if (!wanted.isDeclaration() || name == wanted.getName() || !defines(name)) continue;
    wanted.replaceAllUsesWith(program.getOrInsertFunction(name, wanted.getFunctionType()).getCallee());
    wanted.eraseFromParent();
  }
  if (llvm::Linker::linkModules(program, std::move(library), llvm::Linker::LinkOnlyNeeded)) {
    throw Error("cannot link with {}", path);
  }
}

bool lacks_built_ins(const llvm::Module& program) {
  return std::ranges::any_of(program.functions(), [](const llvm::Function& function) {
    return function.isDeclaration() && function.getName().starts_with("_Z");
  });
}

}  // namespace

void link_built_ins(llvm::Module& program, const std::string& own, const std::string& pocl) {
  for (const char* name : generator_calls) {
    // OpenCL C has no such function, so a program is free to use the name.
    if (llvm::GlobalValue* taken = program.getNamedValue(name)) taken->setName(fmt::format("{}.own", name));
    program.getOrInsertFunction(name, llvm::Type::getVoidTy(program.getContext()));
  }
  link(program, own, own_name);
  if (lacks_built_ins(program)) link(program, pocl, pocl_name);

  for (llvm::GlobalValue& value : program.global_values()) {
    if (value.isDeclaration() || value.hasAppendingLinkage()) continue;
    if (llvm::is_contained(generator_calls, value.getName())) {
      value.setVisibility(llvm::GlobalValue::HiddenVisibility);
    } else {
      value.setLinkage(llvm::GlobalValue::InternalLinkage);
    }
  }
}

}  // namespace triveni::compiler::cpu
