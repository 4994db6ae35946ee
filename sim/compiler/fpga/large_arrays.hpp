// Keeps a long shift register from costing time with the square of its length.
//
// Unrolling gives its array a use for each element, and sroa then a phi for each. Instcombine compares each of either
// with all the others, so it must see neither.
#pragma once

#include <llvm/IR/Function.h>

namespace triveni::fpga {

void hide_large_arrays(llvm::Function& kernel);
// Says whether there were any, for sroa to make values of.
bool show_large_arrays(llvm::Function& kernel);

}  // namespace triveni::fpga
