// Small questions about LLVM's code, which several parts of the back end ask.
#pragma once

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include <string>
#include <vector>

#include "sim/core/error.hpp"
#include "sim/fpga/graph.hpp"

namespace triveni::fpga {

// As the GPU's target numbers them.
enum AddressSpace : unsigned {
  generic_space = 0,
  global_space = 1,
  local_space = 3,
  constant_space = 4,
  private_space = 5,
};

// A local or private address can be 0.
inline constexpr std::uint32_t null_on_chip = 0xffffffff;

// A fault of the source. Its text is a whole line of the log.
class SourceError : public Error {
public:
  SourceError(const Place& place, std::string_view fault) : Error("{}:{}: error: {}", place.file, place.line, fault) {}
};

Place place_of(const llvm::DILocation* location);
// Where the optimiser has dropped an instruction's place, this is that of one that uses it, or of its function.
Place place_of(const llvm::Instruction& instruction);
Place place_of(const llvm::Function& function);

// Without the mangling of an overloaded function. Empty if the value is not a call.
llvm::StringRef callee_of(const llvm::Value& value);
std::vector<llvm::CallInst*> calls_of(llvm::Function& caller, llvm::StringRef callee);
// Throws if it is no constant.
std::uint64_t constant_argument(const llvm::CallInst& call, unsigned index, std::string_view what);
// Of a scalar integer or float constant.
std::optional<llvm::APInt> bits_in(const llvm::Value& value);
// Erases the instruction.
void replace(llvm::Instruction& instruction, llvm::Value* replacement);

// A scalar within a value. An integer of more than 64 bits is several.
struct Leaf {
  std::uint64_t offset = 0;  // in bytes
  unsigned bits = 0;
  llvm::Type* type = nullptr;
};

std::vector<Leaf> leaves_of(llvm::Type* type, const llvm::DataLayout& layout);

}  // namespace triveni::fpga
