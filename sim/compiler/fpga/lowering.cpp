#include "sim/compiler/fpga/lowering.hpp"

#include <llvm/ADT/MapVector.h>

#include <map>

#include "sim/compiler/fpga/arithmetic.hpp"
#include "sim/compiler/fpga/control.hpp"
#include "sim/compiler/fpga/effects.hpp"
#include "sim/compiler/fpga/intrinsics.hpp"
#include "sim/compiler/fpga/loops.hpp"

namespace triveni::fpga {
namespace {

class Lowering {
public:
  Lowering(Draft& draft, Declarations& declarations, ProgramData& data)
      : graph_(draft.graph),
        declarations_(declarations),
        analyses_(draft.function()),
        values_(draft, declarations, data),
        builder_(values_.builder()),
        control_(draft.function(), analyses_.dominators, analyses_.loops, values_),
        memories_(draft.function(), draft.graph, declarations),
        effects_(draft, values_, memories_) {}

  void run() {
    for (const Control::Block block : control_.order()) {
      while (!open_.empty() && !open_.back()->contains(block)) close_loop();
      add_block(*block);
    }
    while (!open_.empty()) close_loop();
    for (Loop& loop : graph_.loops) find_independent_memories(loop);
  }

private:
  void add_block(const llvm::BasicBlock& block) {
    const bool is_header = analyses_.loops.isLoopHeader(&block);
    if (!block.isEntryBlock()) move_to(place_of(*control_.dominator(&block)->getTerminator()));
    control_.enter(&block);
    const Value predicate = control_.predicate(&block);
    if (is_header) open_loop(*analyses_.loops.getLoopFor(&block));
    for (const llvm::Instruction& instruction : block) {
      if (instruction.isTerminator() || llvm::isa<llvm::AllocaInst>(instruction)) continue;
      if (is_header && llvm::isa<llvm::PHINode>(instruction)) continue;
      const Place place = place_of(instruction);
      move_to(place);
      try {
        values_.define(instruction, add(instruction, predicate));
      } catch (const SourceError&) {
        throw;
      } catch (const Error& error) {
        throw SourceError(place, error.what());
      }
    }
  }

  Parts add(const llvm::Instruction& instruction, Value predicate) {
    if (const auto* phi = llvm::dyn_cast<llvm::PHINode>(&instruction)) return choose(*phi);
    if (const auto parts = effects_.perform(instruction, predicate)) return *parts;
    const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    if (call == nullptr) return compute(llvm::cast<llvm::Operator>(instruction), values_);
    if (const auto parts = compute_call(*call, values_)) return *parts;
    if (call->isInlineAsm()) throw Error("the fabric runs no assembly code");
    throw Error("the function {} is not defined", callee_of(*call).str());
  }

  // The first of the values that meet needs no condition. If all differ, that of the last block to be reached wins.
  Parts choose(const llvm::PHINode& phi) {
    const Control::Block block = phi.getParent();
    std::map<unsigned, Control::Block> sources;
    for (const Control::Block from : phi.blocks()) sources[control_.position(from)] = from;
    llvm::MapVector<const llvm::Value*, llvm::SmallVector<Control::Block>> ways;
    for (const Control::Block from : llvm::make_second_range(sources)) {
      const llvm::Value* value = phi.getIncomingValueForBlock(from);
      if (!llvm::isa<llvm::UndefValue>(value)) ways[value].push_back(from);
    }
    if (ways.empty()) return values_.of(*phi.getIncomingValue(0));
    const bool all_differ = llvm::all_of(ways, [](const auto& way) { return way.second.size() == 1; });
    const Control::Block given = control_.dominator(block);
    Parts chosen = values_.of(*ways.front().first);
    for (const auto& [value, froms] : llvm::drop_begin(ways)) {
      Value condition = builder_.constant(0, 1);
      for (const Control::Block from : froms) {
        condition =
            builder_.either(condition, all_differ ? control_.reached(from, given) : control_.goes(from, block, given));
      }
      for (const auto [part, other] : llvm::zip(chosen, values_.of(*value)))
        part = builder_.select(condition, other, part);
    }
    return chosen;
  }

  void open_loop(const llvm::Loop& loop) {
    move_to(place_of(loop));
    Loop& described = graph_.loops.emplace_back(describe(loop));
    // Asking about each of many exits is slow, and they seldom give a constant.
    if (loop.getExitingBlock() != nullptr) described.trips = analyses_.evolution.getSmallConstantTripCount(&loop);
    std::vector<Parts> initial;
    for (const llvm::PHINode& phi : loop.getHeader()->phis()) {
      initial.push_back(values_.of(*phi.getIncomingValueForBlock(loop.getLoopPredecessor())));
    }
    builder_.append(Kind::loop, 0, graph_.loops.size() - 1);
    for (const auto [phi, parts] : llvm::zip(loop.getHeader()->phis(), initial)) {
      for (Value& part : parts) part = builder_.append(Kind::carry, builder_.bits_of(part), 0, {part});
      values_.define(phi, parts);
    }
    open_.push_back(&loop);
  }

  void close_loop() {
    const llvm::Loop& loop = *open_.pop_back_val();
    const Control::Block header = loop.getHeader();
    move_to(place_of(loop));
    for (const llvm::PHINode& phi : header->phis()) {
      const Parts next = values_.of(*phi.getIncomingValueForBlock(loop.getLoopLatch()));
      for (const auto [carry, part] : llvm::zip(values_.of(phi), next)) builder_[carry].operands[1] = part;
    }
    const Value again = builder_.both(control_.predicate(header), control_.goes(loop.getLoopLatch(), header, header));
    builder_.append(Kind::repeat, 0, 0, {again});
  }

  void find_independent_memories(Loop& loop) const {
    for (const Independence& promise : std::exchange(loop.independent, {})) {
      if (!promise.memory) {
        loop.independent.push_back(promise);
        continue;
      }
      for (const std::uint32_t memory : memories_.holding(*promise.memory)) {
        loop.independent.push_back({memory, promise.safe_length});
      }
    }
  }

  void move_to(const Place& place) { builder_.set_place(declarations_.index_of(place)); }

  Kernel& graph_;
  Declarations& declarations_;
  LoopAnalyses analyses_;
  Values values_;
  Builder& builder_;
  Control control_;
  Memories memories_;
  Effects effects_;
  llvm::SmallVector<const llvm::Loop*> open_;
};

}  // namespace

void lower(Draft& draft, Declarations& declarations, ProgramData& data) { Lowering(draft, declarations, data).run(); }

}  // namespace triveni::fpga
