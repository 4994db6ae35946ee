// Lays out the constants and program-scope variables that kernels use.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/GlobalVariable.h>

#include "sim/compiler/fpga/declarations.hpp"
#include "sim/fpga/graph.hpp"

namespace triveni::fpga {

class ProgramData {
public:
  ProgramData(Program& program, const Declarations& declarations) : program_(program), declarations_(declarations) {}

  // In Program::data.
  std::uint64_t offset_of(const llvm::GlobalVariable& variable);

private:
  void write(const llvm::Constant& value, std::uint64_t offset, const llvm::GlobalVariable& owner);
  void write_address(const llvm::Constant& value, std::uint64_t offset, const llvm::GlobalVariable& owner);

  Program& program_;
  const Declarations& declarations_;
  llvm::DenseMap<const llvm::GlobalVariable*, std::uint64_t> offsets_;
};

// Takes room for an object after the `used` bytes of its space, and gives its offset.
std::uint64_t take_room(std::uint64_t& used, std::uint64_t bytes, llvm::Align alignment, const Declaration& object);

}  // namespace triveni::fpga
