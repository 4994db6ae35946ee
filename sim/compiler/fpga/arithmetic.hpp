// Makes the nodes of what has no effect but its result.
#pragma once

#include <llvm/IR/Operator.h>

#include "sim/compiler/fpga/values.hpp"

namespace triveni::fpga {

// An instruction or a constant expression that is no call.
Parts compute(const llvm::Operator& operation, Values& values);

// Of floats of any width. The fabric only stores those of 16 bits, so they go through the operators of 32.
Value operate_on_floats(Builder& builder, std::string_view name, unsigned bits, Parts operands);

}  // namespace triveni::fpga
