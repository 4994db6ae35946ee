#pragma once

#include <llvm/IR/Function.h>

namespace triveni::fpga {

// Where each trip of a loop loads what the trip before it stored, as in `a[i] = a[i - 1] + x`, the value goes round in
// a register instead. The loops must be in LLVM's canonical form. Says whether it has changed anything.
bool forward_stores(llvm::Function& kernel);

}  // namespace triveni::fpga
