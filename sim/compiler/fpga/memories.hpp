// Finds the Memory that each access touches, by following its pointer back to the arrays and arguments it can come
// from.
#pragma once

#include <llvm/ADT/EquivalenceClasses.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Function.h>

#include <array>
#include <map>

#include "sim/compiler/fpga/declarations.hpp"
#include "sim/fpga/graph.hpp"

namespace triveni::fpga {

class Memories {
public:
  Memories(const llvm::Function& function, Kernel& graph, Declarations& declarations);

  // In Kernel::memories. Only a generic pointer can have more than one, each in a space of its own.
  std::vector<std::uint32_t> reached_by(const llvm::Value& pointer);
  // Those of a variable, by its number, that accesses have reached so far.
  std::vector<std::uint32_t> holding(std::uint32_t variable) const;

private:
  using Object = const llvm::Value*;

  struct Origins {
    std::array<llvm::SmallSetVector<Object, 4>, 3> objects;  // for each Space
    bool is_unknown = false;                                 // it may be a pointer that was kept in memory
  };

  Origins trace(const llvm::Value& pointer) const;
  Origins origins_of(const llvm::Value& pointer) const;
  void note_escapes(const llvm::Instruction& instruction);
  std::uint32_t memory_of(Object object);
  std::uint32_t memory_anywhere(bool is_constant);
  void add_to(Memory& memory, Object object);

  const llvm::DataLayout& layout_;
  Kernel& graph_;
  Declarations& declarations_;
  Origins escaped_;                          // whose addresses are kept in memory, or become numbers
  llvm::SetVector<Object> accessed_;         // in the order they are first accessed
  llvm::EquivalenceClasses<Object> merged_;  // those that one pointer can reach
  llvm::DenseMap<Object, std::uint32_t> memories_;
  std::map<bool, std::uint32_t> anywhere_;
};

}  // namespace triveni::fpga
