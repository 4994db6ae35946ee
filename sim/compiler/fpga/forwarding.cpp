// LLVM's own loop-load-elim gives up at a channel, and copies a loop whose pointers may overlap.
#include "sim/compiler/fpga/forwarding.hpp"

#include <llvm/Analysis/BasicAliasAnalysis.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

#include "sim/compiler/fpga/ir.hpp"
#include "sim/compiler/fpga/loops.hpp"

namespace triveni::fpga {
namespace {

bool is_in_another_space(const llvm::Instruction& instruction, const llvm::LoadInst& load) {
  const auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction);
  return store != nullptr && store->isSimple() && store->getPointerAddressSpace() != load.getPointerAddressSpace() &&
         store->getPointerAddressSpace() != generic_space && load.getPointerAddressSpace() != generic_space;
}

class Forwarder {
public:
  explicit Forwarder(llvm::Function& kernel)
      : layout_(kernel.getDataLayout()),
        analyses_(kernel),
        basic_aliases_(layout_, kernel, analyses_.library, analyses_.assumptions, &analyses_.dominators),
        aliases_(analyses_.library) {
    aliases_.addAAResult(basic_aliases_);
  }

  // Only a load of the header is certain to happen on the first trip, and so may happen before it.
  bool run() {
    bool changed = false;
    for (const llvm::Loop* loop : analyses_.loops.getLoopsInPreorder()) {
      if (!loop->isLoopSimplifyForm()) continue;
      for (llvm::Instruction& instruction : llvm::make_early_inc_range(*loop->getHeader())) {
        auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction);
        if (load != nullptr && load->isSimple()) changed |= forward_to(*load, *loop);
      }
    }
    return changed;
  }

private:
  // Null unless just one instruction of the loop may write to the load's array.
  llvm::Instruction* only_writer(const llvm::LoadInst& load, const llvm::Loop& loop) {
    const auto array = llvm::MemoryLocation::getBeforeOrAfter(load.getPointerOperand());
    llvm::Instruction* writer = nullptr;
    for (llvm::BasicBlock* block : loop.blocks()) {
      for (llvm::Instruction& other : *block) {
        if (!other.mayWriteToMemory() || is_in_another_space(other, load)) continue;
        if (isModSet(aliases_.getModRefInfo(&other, array)) && std::exchange(writer, &other) != nullptr) return nullptr;
      }
    }
    return writer;
  }

  bool forward_to(llvm::LoadInst& load, const llvm::Loop& loop) {
    llvm::ScalarEvolution& evolution = analyses_.evolution;
    const auto* address = llvm::dyn_cast<llvm::SCEVAddRecExpr>(evolution.getSCEV(load.getPointerOperand()));
    if (address == nullptr || address->getLoop() != &loop) return false;
    const auto* step = llvm::dyn_cast<llvm::SCEVConstant>(address->getStepRecurrence(evolution));
    if (step == nullptr || step->getAPInt().abs().ult(layout_.getTypeStoreSize(load.getType()))) return false;
    auto* store = llvm::dyn_cast_or_null<llvm::StoreInst>(only_writer(load, loop));
    if (store == nullptr || !store->isSimple() || store->getValueOperand()->getType() != load.getType()) return false;
    if (!analyses_.dominators.dominates(store->getParent(), loop.getLoopLatch())) return false;
    if (evolution.getSCEV(store->getPointerOperand()) != address->getPostIncExpr(evolution)) return false;

    llvm::IRBuilder<> builder(loop.getLoopPreheader()->getTerminator());
    builder.SetCurrentDebugLocation(load.getDebugLoc());
    llvm::SCEVExpander expander(evolution, layout_, "");
    if (!expander.isSafeToExpandAt(address->getStart(), &*builder.GetInsertPoint())) return false;
    llvm::Value* start =
        expander.expandCodeFor(address->getStart(), load.getPointerOperandType(), builder.GetInsertPoint());
    llvm::PHINode* carried = llvm::PHINode::Create(load.getType(), 2, "", loop.getHeader()->begin());
    carried->addIncoming(builder.CreateAlignedLoad(load.getType(), start, llvm::Align(1)), loop.getLoopPreheader());
    carried->addIncoming(store->getValueOperand(), loop.getLoopLatch());
    replace(load, carried);
    return true;
  }

  const llvm::DataLayout& layout_;
  LoopAnalyses analyses_;
  llvm::BasicAAResult basic_aliases_;
  llvm::AAResults aliases_;
};

}  // namespace

bool forward_stores(llvm::Function& kernel) { return Forwarder(kernel).run(); }

}  // namespace triveni::fpga
