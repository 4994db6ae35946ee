// Turns branches into predicates.
//
// A block runs if a block that dominates it ran and some condition holds. Where the block is certain to follow that
// one, the condition is empty, and the two share a predicate. After a loop, a condition speaks of its last trip.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

#include <vector>

#include "sim/compiler/fpga/values.hpp"

namespace triveni::fpga {

class Control {
public:
  using Block = const llvm::BasicBlock*;

  Control(const llvm::Function& function, const llvm::DominatorTree& dominators, const llvm::LoopInfo& loops,
          Values& values);

  // Each comes after all that can lead to it on the same trip, and the blocks of a loop are together.
  const std::vector<Block>& order() const { return order_; }
  unsigned position(Block block) const { return positions_.lookup(block); }

  // The blocks must be entered in that order, each once those before it have their values.
  void enter(Block block);
  Value predicate(Block block);
  // Whether an item reaches a block, or goes from one to another, if it has reached `given`, which dominates them.
  Value reached(Block block, Block given);
  Value goes(Block from, Block to, Block given);
  Block dominator(Block block) const { return dominators_[block]->getIDom()->getBlock(); }

private:
  struct Dependence {
    Block on = nullptr;
    Value condition = no_value;  // none if the block is certain to follow
  };

  void add_in_order(const llvm::Loop* region, const std::vector<Block>& sorted);
  const std::vector<unsigned>& post_dominators(const llvm::Loop* region);
  bool follows(Block block, Block earlier);
  Value takes(Block from, Block to);

  const llvm::DominatorTree& dominators_;
  const llvm::LoopInfo& loops_;
  Values& values_;
  Builder& builder_;
  std::vector<Block> order_;
  llvm::DenseMap<Block, unsigned> positions_;
  llvm::DenseMap<Block, Dependence> dependences_;
  llvm::DenseMap<const llvm::Loop*, std::vector<unsigned>> post_dominators_;
  llvm::DenseMap<std::pair<Block, Block>, Value> reached_;
};

}  // namespace triveni::fpga
