// Address arithmetic, in the form that lets synthesis see which accesses are neighbours: a sum with its constant last.
#pragma once

#include <llvm/IR/Operator.h>

#include "sim/compiler/fpga/values.hpp"

namespace triveni::fpga {

Value compute_address(const llvm::GEPOperator& element, Values& values);

// The spaces are LLVM's.
Value cast_address(Builder& builder, Value address, unsigned from, unsigned to);
Value points_into(Builder& builder, Value generic_address, Space space);

}  // namespace triveni::fpga
