// The nodes that stand for each of LLVM's values: one for each scalar in it.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallVector.h>

#include "sim/compiler/fpga/builder.hpp"
#include "sim/compiler/fpga/ir.hpp"
#include "sim/compiler/fpga/kernels.hpp"
#include "sim/compiler/fpga/program_data.hpp"

namespace triveni::fpga {

using Parts = llvm::SmallVector<Value, 4>;

class Values {
public:
  Values(Draft& draft, const Declarations& declarations, ProgramData& data);

  Builder& builder() { return builder_; }
  const llvm::DataLayout& layout() const { return layout_; }
  std::vector<Leaf> leaves(const llvm::Value& value) const { return leaves_of(value.getType(), layout_); }

  // An instruction must have been defined. Constants, arguments and variables' addresses are made as they are needed.
  Parts of(const llvm::Value& value);
  Value scalar(const llvm::Value& value) { return of(value).front(); }
  void define(const llvm::Value& value, Parts parts) { parts_[&value] = std::move(parts); }

  // Makes each element of a result from the same element of each operand. A scalar operand serves for all.
  Parts for_each_element(const llvm::Value& result, llvm::User::const_op_range operands,
                         llvm::function_ref<Value(unsigned bits, const Parts& operands)> make_element);
  // Bits `from` and up of the parts laid end to end, with zeros beyond them on both sides.
  Value slice(const Parts& parts, std::int64_t from, unsigned bits);

private:
  Parts make(const llvm::Value& value);
  Parts make_constant(const llvm::Constant& constant);
  Value place_on_chip(const llvm::Value& variable, std::uint32_t& used);

  Draft& draft_;
  const Declarations& declarations_;
  ProgramData& data_;
  const llvm::DataLayout& layout_;
  Builder builder_;
  llvm::DenseMap<const llvm::Value*, Parts> parts_;
};

// Of a private, local or program-scope variable.
std::uint64_t bytes_of(const llvm::Value& variable, const llvm::DataLayout& layout);

}  // namespace triveni::fpga
