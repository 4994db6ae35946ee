#include "sim/compiler/fpga/optimiser.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "sim/compiler/back_end/modules.hpp"
#include "sim/compiler/fpga/forwarding.hpp"
#include "sim/compiler/fpga/large_arrays.hpp"
#include "sim/compiler/fpga/loops.hpp"

namespace triveni::fpga {
namespace {

// Loops get one latch while they have no phis. Later, LLVM would make a nest of one that has a `continue`.
constexpr const char* inlining =
    "globaldce,function(loop-simplify,sroa),always-inline,globaldce,function(sroa,instsimplify)";
constexpr const char* pruning = "simplifycfg,instsimplify,simplifycfg,adce";
constexpr const char* tidying =
    "instsimplify,infer-address-spaces,sroa,sccp,early-cse<memssa>,simplifycfg,instcombine<no-verify-fixpoint>,sroa,"
    "simplifycfg";
constexpr const char* rotating = "loop(loop-rotate),instsimplify,simplifycfg";
constexpr const char* canonical = "loop-simplify,lcssa";
constexpr const char* hoisting =
    "loop-mssa(licm),early-cse<memssa>,correlated-propagation,dse,adce,simplifycfg,instcombine<no-verify-fixpoint>";

// The passes ask it which address spaces can overlap.
LLVMTargetMachineRef make_machine(const llvm::Module& program) {
  LLVMInitializeAMDGPUTargetInfo();
  LLVMInitializeAMDGPUTarget();
  LLVMInitializeAMDGPUTargetMC();
  return LLVMCreateTargetMachine(LLVMGetTargetFromName("amdgcn"), program.getTargetTriple().c_str(), "kaveri", "",
                                 LLVMCodeGenLevelDefault, LLVMRelocPIC, LLVMCodeModelDefault);
}

// Whether a `goto` enters a cycle in its middle.
bool is_irreducible(llvm::Function& kernel) {
  llvm::ReversePostOrderTraversal<const llvm::Function*> order(&kernel);
  return llvm::containsIrreducibleCFG<const llvm::BasicBlock*>(order, LoopAnalyses(kernel).loops);
}

}  // namespace

std::vector<Draft> optimise(llvm::Module& program, const std::vector<compiler::Kernel>& kernels,
                            Declarations& declarations) {
  const std::unique_ptr<LLVMOpaqueTargetMachine, decltype(&LLVMDisposeTargetMachine)> machine(make_machine(program),
                                                                                              LLVMDisposeTargetMachine);
  const auto run = [&](auto... passes) {
    compiler::run_passes(program, fmt::format("{}", fmt::join(std::array{passes...}, ",")).c_str(), machine.get());
  };
  std::vector<Draft> drafts;
  // Asks every one of them.
  const auto for_any = [&](auto action) { return std::ranges::count_if(drafts, action, &Draft::function) != 0; };

  mark_for_inlining(program, kernels);
  run(inlining);
  for (const compiler::Kernel& kernel : kernels) attach_pragmas(*kernel.function, declarations);
  run(pruning);
  for (const compiler::Kernel& kernel : kernels) llvm::append_range(drafts, specialise(kernel, declarations));

  // Unrolling one loop can show the trips of another.
  const auto unroll_all = [&](Asked asked) {
    const auto unroll = [&](Draft& draft) { return unroll_fully(draft.function(), asked, draft.graph, declarations); };
    while (std::ranges::count_if(drafts, unroll) != 0) run(tidying, canonical);
  };
  run(tidying, rotating, canonical);
  for (const Draft& draft : drafts) hide_large_arrays(draft.function());
  unroll_all(Asked::yes);
  if (for_any(forward_stores)) run(canonical);
  if (for_any(unroll_partly)) run(tidying, canonical);
  unroll_all(Asked::no);

  run(hoisting);
  if (for_any(show_large_arrays)) run("sroa,adce");
  for (const Draft& draft : drafts) expand_copies(draft.function());
  if (for_any(is_irreducible)) run("lower-switch,fix-irreducible");
  for (const Draft& draft : drafts) EliminateUnreachableBlocks(draft.function());
  run("loop-simplify");
  if (for_any(coalesce_loops)) run("mem2reg,instsimplify,loop-simplify");
  return drafts;
}

}  // namespace triveni::fpga
