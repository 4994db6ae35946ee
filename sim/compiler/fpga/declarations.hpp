// What the source says of its kernels and variables: names, places and the dialect's attributes.
#pragma once

#include <llvm/IR/Module.h>

#include <map>
#include <string>
#include <vector>

#include "sim/fpga/graph.hpp"

namespace triveni::fpga {

struct Declaration {
  std::string name;
  Place place;
  bool is_restricted = false;
  std::map<std::string, std::vector<std::uint32_t>> attributes;

  bool has(const std::string& attribute) const { return attributes.contains(attribute); }
  // The product of the attribute's numbers, which must be within the limits. `otherwise` if it is absent.
  std::uint32_t number(const std::string& attribute, std::uint32_t otherwise, std::uint64_t least,
                       std::uint64_t most) const;
};

// The optimiser keeps a value's name, and adds to its end. So each variable is renamed to its number here.
class Declarations {
public:
  // Takes the annotations and the descriptions of variables out of a program that is not yet optimised.
  Declarations(llvm::Module& module, Program& program);

  // Of a kernel, a variable or a part of one. Something that the compiler made has only a name.
  Declaration of(const llvm::Value& value) const;
  std::optional<std::uint32_t> number_of(const llvm::Value& variable) const;

  // The index in Program::places.
  std::uint32_t index_of(const Place& place);

private:
  Declaration& declare(llvm::Value& variable, llvm::StringRef name, const Place& place);
  Declaration* find(const llvm::Value& value);
  void read_variables(llvm::Function& function);
  void read_annotations(llvm::Function& function);

  Program& program_;
  std::vector<Declaration> variables_;
  std::map<std::string, Declaration, std::less<>> functions_;
  std::map<std::pair<std::string, std::uint32_t>, std::uint32_t> places_;
};

}  // namespace triveni::fpga
