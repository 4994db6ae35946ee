#include "sim/compiler/fpga/control.hpp"

#include <llvm/IR/Instructions.h>

#include <map>

namespace triveni::fpga {
namespace {

constexpr unsigned goes_round = ~0U;  // of a block that leads only to another trip of an inner loop

// As near to the source's order as the branches allow.
std::vector<Control::Block> sorted_blocks(const llvm::Function& function, const llvm::DominatorTree& dominators) {
  struct Waiting {
    unsigned place = 0;
    unsigned edges = 0;
  };
  llvm::DenseMap<Control::Block, Waiting> waiting;
  unsigned place = 0;
  for (const llvm::BasicBlock& block : function) {
    waiting[&block].place = place++;
    for (Control::Block next : successors(&block)) waiting[next].edges += dominators.dominates(next, &block) ? 0 : 1;
  }
  std::vector<Control::Block> sorted;
  for (std::map<unsigned, Control::Block> ready{{0, &function.front()}}; !ready.empty();) {
    const Control::Block block = sorted.emplace_back(ready.extract(ready.begin()).mapped());
    for (Control::Block next : successors(block)) {
      if (!dominators.dominates(next, block) && --waiting[next].edges == 0) ready[waiting[next].place] = next;
    }
  }
  return sorted;
}

unsigned meeting_point(const std::vector<unsigned>& after, unsigned one, unsigned other) {
  while (one != other) {
    unsigned& behind = one < other ? one : other;
    behind = after[behind];
  }
  return one;
}

}  // namespace

Control::Control(const llvm::Function& function, const llvm::DominatorTree& dominators, const llvm::LoopInfo& loops,
                 Values& values)
    : dominators_(dominators), loops_(loops), values_(values), builder_(values.builder()) {
  add_in_order(nullptr, sorted_blocks(function, dominators));
}

void Control::add_in_order(const llvm::Loop* region, const std::vector<Block>& sorted) {
  for (const Block block : sorted) {
    const llvm::Loop* loop = loops_.getLoopFor(block);
    if (loop == region) {
      positions_[block] = order_.size();
      order_.push_back(block);
    } else if (loop != nullptr && loop->getHeader() == block && loop->getParentLoop() == region) {
      add_in_order(loop, sorted);
    }
  }
}

// For each block of a loop or of the function, the first that is certain to come after it on the same trip, counted
// from the region's start. Inner loops are taken to end, if they have a way to.
const std::vector<unsigned>& Control::post_dominators(const llvm::Loop* region) {
  std::vector<unsigned>& after = post_dominators_[region];
  if (!after.empty()) return after;
  const unsigned first = region == nullptr ? 0 : positions_[region->getHeader()];
  const unsigned end = region == nullptr ? order_.size() : region->getNumBlocks();
  after.resize(end, goes_round);
  for (unsigned at = end; at-- > 0;) {
    const Block block = order_[first + at];
    const bool is_endless = at > 0 && loops_.isLoopHeader(block) && loops_.getLoopFor(block)->hasNoExitBlocks();
    if (succ_empty(block) || is_endless) after[at] = end;
    for (const Block successor : successors(block)) {
      unsigned next = positions_[successor] - first;
      if (next == 0 || next > end) next = end;
      if (next <= at || (next < end && after[next] == goes_round)) continue;
      after[at] = after[at] == goes_round ? next : meeting_point(after, after[at], next);
    }
  }
  return after;
}

bool Control::follows(Block block, Block earlier) {
  const llvm::Loop* region = loops_.getLoopFor(block);
  if (region != nullptr && !region->contains(earlier)) return false;
  const std::vector<unsigned>& after = post_dominators(region);
  const unsigned first = region == nullptr ? 0 : positions_[region->getHeader()];
  const unsigned wanted = positions_[block] - first;
  unsigned at = positions_[earlier] - first;
  while (at < wanted) at = after[at];
  return at == wanted;
}

void Control::enter(Block block) {
  if (block == order_.front()) return;
  Dependence dependence{dominator(block)};
  if (!loops_.isLoopHeader(block) && !follows(block, dependence.on)) {
    dependence.condition = builder_.constant(0, 1);
    for (const Block from : predecessors(block)) {
      dependence.condition = builder_.either(dependence.condition, goes(from, block, dependence.on));
    }
  }
  // It may be as certain to follow a block further up.
  while (dependence.condition == no_value && dependence.on != order_.front()) {
    const Dependence above = dependences_[dependence.on];
    const bool is_as_certain = above.condition == no_value && !loops_.isLoopHeader(dependence.on);
    if (!is_as_certain && !follows(block, above.on)) break;
    dependence.on = above.on;
  }
  dependences_[block] = dependence;
}

Value Control::predicate(Block block) { return reached(block, order_.front()); }

Value Control::goes(Block from, Block to, Block given) { return builder_.both(reached(from, given), takes(from, to)); }

Value Control::reached(Block block, Block given) {
  std::vector<Block> path;
  for (; positions_[block] > positions_[given] && !reached_.contains({block, given}); block = dependences_[block].on) {
    path.push_back(block);
  }
  Value all = positions_[block] > positions_[given] ? reached_[{block, given}] : builder_.constant(1, 1);
  for (const Block step : llvm::reverse(path)) {
    if (const Value condition = dependences_[step].condition; condition != no_value)
      all = builder_.both(all, condition);
    reached_[{step, given}] = all;
  }
  return all;
}

Value Control::takes(Block from, Block to) {
  if (from->getUniqueSuccessor() == to) return builder_.constant(1, 1);
  const Value chooser = values_.scalar(*from->getTerminator()->getOperand(0));
  const auto* choice = llvm::dyn_cast<llvm::SwitchInst>(from->getTerminator());
  if (choice == nullptr) return from->getTerminator()->getSuccessor(0) == to ? chooser : builder_.inverse(chooser);

  const bool by_default = choice->getDefaultDest() == to;
  Value any = builder_.constant(0, 1);
  for (const auto& option : choice->cases()) {
    if ((option.getCaseSuccessor() == to) == by_default) continue;
    any = builder_.either(any, builder_.equals(chooser, option.getCaseValue()->getZExtValue()));
  }
  return by_default ? builder_.inverse(any) : any;
}

}  // namespace triveni::fpga
