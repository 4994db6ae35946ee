// What happens to loops before they become nodes: their pragmas, unrolling and coalescing.
#pragma once

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Dominators.h>

#include "sim/compiler/fpga/declarations.hpp"
#include "sim/fpga/graph.hpp"

namespace triveni::fpga {

struct LoopAnalyses {
  explicit LoopAnalyses(llvm::Function& function);

  llvm::DominatorTree dominators;
  llvm::LoopInfo loops;
  llvm::TargetLibraryInfoImpl library_of_target;
  llvm::TargetLibraryInfo library;
  llvm::AssumptionCache assumptions;
  llvm::ScalarEvolution evolution;
};

Place place_of(const llvm::Loop& loop);

// Moves the prelude's calls into their loops' metadata, which the optimiser keeps.
void attach_pragmas(llvm::Function& kernel, const Declarations& declarations);

// What the pragmas say. An Independence's `memory` is still the number of a variable.
Loop describe(const llvm::Loop& loop);

enum class Asked : bool { no, yes };

// The loops must be in LLVM's canonical form. Each says whether it has changed anything.
bool unroll_fully(llvm::Function& kernel, Asked asked, Kernel& graph, Declarations& declarations);
bool unroll_partly(llvm::Function& kernel);

// If it changes anything, it leaves the kernel's values in private variables.
bool coalesce_loops(llvm::Function& kernel);

}  // namespace triveni::fpga
