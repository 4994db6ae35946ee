#include "sim/compiler/fpga/loops.hpp"

#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/UnrollLoop.h>

#include <iostream>

#include "sim/compiler/fpga/ir.hpp"
#include "sim/fpga/validation.hpp"

namespace triveni::fpga {
namespace {

// aoc unrolls a short loop without being asked, if all the copies together are small. The multipliers of measured
// designs show both bounds.
constexpr unsigned most_trips_unrolled_unasked = 4;
constexpr std::uint64_t most_instructions_unrolled_unasked = 150;
// `#pragma unroll` also takes a loop whose trips are unknown, if they are at most this many.
constexpr unsigned most_uncertain_trips = 64;
// LLVM compares the test of each copy with all those before it.
constexpr unsigned most_partial_copies = 1024;
constexpr std::uint64_t most_unrolled_instructions = 1 << 20;

// Each note has a name and numbers.
void add_note(const llvm::Loop& loop, const std::string& name, llvm::ArrayRef<std::uint64_t> numbers) {
  llvm::LLVMContext& context = loop.getHeader()->getContext();
  std::vector<llvm::Metadata*> note{llvm::MDString::get(context, "fpga." + name)};
  for (const std::uint64_t number : numbers) {
    note.push_back(llvm::ConstantAsMetadata::get(llvm::IRBuilder<>(context).getInt64(number)));
  }
  loop.setLoopID(makePostTransformationMetadata(context, loop.getLoopID(), {}, llvm::MDNode::get(context, note)));
}

std::optional<std::uint32_t> note_of(const llvm::Loop& loop, llvm::StringRef name) {
  return getOptionalIntLoopAttribute(&loop, name);
}

// The calls of one pragma, which have a block to themselves. A clause's call follows its pragma's.
void attach_pragma(llvm::CallInst& first, const llvm::Loop& loop, const Declarations& declarations) {
  llvm::StringRef pragma;
  getConstantStringInfo(first.getArgOperand(0), pragma);
  if (pragma == "array" || pragma == "safelen") return;
  std::vector numbers{constant_argument(first, 1, "the pragma's number")};
  for (llvm::Instruction* next = first.getNextNode(); next != nullptr; next = next->getNextNode()) {
    llvm::StringRef clause;
    if (callee_of(*next) == "__fpga_array") {
      const auto variable = declarations.number_of(*getUnderlyingObject(next->getOperand(0), 0));
      if (!variable) return;  // the promise is dropped, which is safe
      numbers.push_back(*variable);
    } else if (callee_of(*next) == "__fpga_loop" && getConstantStringInfo(next->getOperand(0), clause)) {
      if (clause == "safelen") numbers[0] = constant_argument(*llvm::cast<llvm::CallInst>(next), 1, "safelen");
      if (clause != "safelen" && clause != "array") break;
    }
  }
  if (pragma.equals_insensitive("ii") && numbers[0] > limits::interval) {
    throw SourceError(place_of(first), fmt::format("an interval is at most {}", limits::interval));
  }
  add_note(loop, pragma.lower(), numbers);
}

void add_independence(const llvm::MDNode& note, Loop& loop) {
  const auto number = [&](unsigned at) -> std::uint32_t {
    return llvm::mdconst::extract<llvm::ConstantInt>(note.getOperand(at))->getZExtValue();
  };
  if (note.getNumOperands() == 2) loop.independent.push_back({std::nullopt, number(1)});
  for (unsigned at = 2; at < note.getNumOperands(); ++at) loop.independent.push_back({number(at), number(1)});
}

std::vector<llvm::Loop*> innermost_first(const llvm::LoopInfo& loops) {
  const auto outermost_first = loops.getLoopsInPreorder();
  return {outermost_first.rbegin(), outermost_first.rend()};
}

bool asks_for_all(const llvm::Loop& loop) {
  return getBooleanLoopAttribute(&loop, "llvm.loop.unroll.enable") ||
         getBooleanLoopAttribute(&loop, "llvm.loop.unroll.full");
}

std::optional<std::uint32_t> asked_copies(const llvm::Loop& loop) {
  return getBooleanLoopAttribute(&loop, "llvm.loop.unroll.disable") ? 1 : note_of(loop, "llvm.loop.unroll.count");
}

// Changes of width are wiring, and a multiply-add is two operators.
std::uint64_t size_of(const llvm::Loop& loop) {
  std::uint64_t size = 0;
  for (const llvm::BasicBlock* block : loop.blocks()) {
    for (const llvm::Instruction& instruction : *block) {
      if (llvm::isa<llvm::PHINode>(instruction) || instruction.isCast()) continue;
      size += callee_of(instruction).starts_with("llvm.fmuladd") ? 2 : 1;
    }
  }
  return size;
}

// Each of these two gives the copies of its body that leave no loop, or 0 if the loop is to stay.
unsigned copies_unasked(const llvm::Loop& loop, llvm::ScalarEvolution& evolution) {
  if (asks_for_all(loop) || asked_copies(loop)) return 0;
  const unsigned trips = evolution.getSmallConstantTripCount(&loop);
  if (trips <= most_trips_unrolled_unasked && trips * size_of(loop) <= most_instructions_unrolled_unasked) return trips;
  return 0;
}

unsigned copies_asked(const llvm::Loop& loop, llvm::ScalarEvolution& evolution) {
  const unsigned most = evolution.getSmallConstantMaxTripCount(&loop);
  if (!asks_for_all(loop)) return most <= asked_copies(loop).value_or(1) ? most : 0;
  llvm::SmallVector<llvm::BasicBlock*> exiting;
  loop.getExitingBlocks(exiting);
  const auto is_fixed = [&](llvm::BasicBlock* block) { return evolution.getSmallConstantTripCount(&loop, block) != 0; };
  return most <= most_uncertain_trips || llvm::any_of(exiting, is_fixed) ? most : 0;
}

void check_size(const llvm::Loop& loop, unsigned copies) {
  if (size_of(loop) * copies + loop.getHeader()->getParent()->getInstructionCount() > most_unrolled_instructions) {
    throw SourceError(place_of(loop), fmt::format("with {} copies of this loop, the kernel has more than {} operations",
                                                  copies, most_unrolled_instructions));
  }
}

// LLVM takes quadratic time in the copies, so a long loop is shortened by a factor of its trips and ends in a later
// round.
unsigned copies_at_once(unsigned trips) {
  for (unsigned factor = most_partial_copies; factor > 1 && trips > most_partial_copies; --factor) {
    if (trips % factor == 0) return factor;
  }
  return trips;
}

// Every copy keeps its own test, unless the optimiser knows the outcome.
bool unroll(llvm::Loop& loop, unsigned copies, LoopAnalyses& analyses) {
  const llvm::TargetTransformInfo target(loop.getHeader()->getDataLayout());
  return UnrollLoop(&loop, {.Count = copies, .Force = true}, &analyses.loops, &analyses.evolution, &analyses.dominators,
                    &analyses.assumptions, &target, nullptr, true) != llvm::LoopUnrollResult::Unmodified;
}

// Afterwards its blocks can be joined in any way. LLVM's reg2mem would split edges, and so lose the loops' notes.
void pass_values_through_memory(llvm::Function& kernel) {
  std::vector<llvm::Instruction*> crossing;
  std::vector<llvm::PHINode*> phis;
  for (llvm::Instruction& instruction : instructions(kernel)) {
    const auto is_elsewhere = [&](const llvm::User* user) {
      return llvm::isa<llvm::PHINode>(user) ||
             llvm::cast<llvm::Instruction>(user)->getParent() != instruction.getParent();
    };
    if (!instruction.getParent()->isEntryBlock() && llvm::any_of(instruction.users(), is_elsewhere)) {
      crossing.push_back(&instruction);
    }
    if (auto* phi = llvm::dyn_cast<llvm::PHINode>(&instruction)) phis.push_back(phi);
  }
  for (llvm::Instruction* instruction : crossing) DemoteRegToStack(*instruction);
  for (llvm::PHINode* phi : phis) DemotePHIToStack(phi);
}

// The nest gets one header, which goes to the header of the loop that wanted another trip.
void coalesce(const std::vector<llvm::Loop*>& nest) {
  llvm::BasicBlock* header = nest.front()->getHeader();
  llvm::BasicBlock* entry = nest.front()->getLoopPredecessor();
  const auto new_block = [&] {
    return llvm::BasicBlock::Create(header->getContext(), "", header->getParent(), header);
  };
  llvm::IRBuilder<> builder(&header->getParent()->front().front());
  llvm::Value* level = builder.CreateAlloca(builder.getInt8Ty());
  llvm::BasicBlock* dispatch = new_block();
  llvm::BasicBlock* latch = new_block();
  builder.SetInsertPoint(latch);
  builder.CreateBr(dispatch)->setMetadata(llvm::LLVMContext::MD_loop, nest.front()->getLoopID());
  builder.SetInsertPoint(dispatch);
  llvm::SwitchInst* choice = builder.CreateSwitch(builder.CreateLoad(builder.getInt8Ty(), level), header);

  const auto divert = [&](llvm::BasicBlock* from, unsigned depth, llvm::BasicBlock* to) {
    builder.SetInsertPoint(new_block());
    builder.CreateStore(builder.getInt8(depth), level);
    builder.CreateBr(to);
    from->getTerminator()->replaceSuccessorWith(nest[depth]->getHeader(), builder.GetInsertBlock());
  };
  divert(entry, 0, dispatch);
  for (unsigned depth = 0; depth < nest.size(); ++depth) {
    divert(nest[depth]->getLoopLatch(), depth, latch);
    if (depth > 0) choice->addCase(builder.getInt8(depth), nest[depth]->getHeader());
  }
}

// Coalesces the outermost nest that asks, as deep as each loop holds just one.
void coalesce_within(const std::vector<llvm::Loop*>& siblings) {
  for (llvm::Loop* loop : siblings) {
    std::vector nest{loop};
    const auto levels = note_of(*loop, "fpga.loop_coalesce");
    while (levels && nest.size() != *levels && nest.back()->getSubLoops().size() == 1) {
      nest.push_back(nest.back()->getSubLoops().front());
    }
    coalesce_within(nest.back()->getSubLoops());
    if (nest.size() > 1) coalesce(nest);
  }
}

}  // namespace

LoopAnalyses::LoopAnalyses(llvm::Function& function)
    : dominators(function),
      loops(dominators),
      library_of_target(llvm::Triple(function.getParent()->getTargetTriple())),
      library(library_of_target),
      assumptions(function),
      evolution(function, library, assumptions, dominators, loops) {}

Place place_of(const llvm::Loop& loop) {
  const Place start = place_of(loop.getStartLoc().get());
  return start.line != 0 ? start : place_of(*loop.getHeader()->getFirstNonPHI());
}

void attach_pragmas(llvm::Function& kernel, const Declarations& declarations) {
  const LoopAnalyses analyses(kernel);
  const std::vector<llvm::CallInst*> calls = calls_of(kernel, "__fpga_loop");
  for (llvm::CallInst* call : calls) {
    // A body that never comes round again is no loop.
    const llvm::Loop* loop = analyses.loops.getLoopFor(call->getParent());
    if (loop != nullptr && place_of(*loop).line == place_of(*call).line) attach_pragma(*call, *loop, declarations);
  }
  for (llvm::CallInst* call : calls) call->eraseFromParent();
  for (llvm::CallInst* call : calls_of(kernel, "__fpga_array")) call->eraseFromParent();
}

Loop describe(const llvm::Loop& loop) {
  Loop described{.unrolled = note_of(loop, "fpga.unrolled").value_or(1),
                 .interval = note_of(loop, "fpga.ii").value_or(0),
                 .max_concurrency = note_of(loop, "fpga.max_concurrency").value_or(0),
                 .pipelining_disabled = note_of(loop, "fpga.disable_loop_pipelining").has_value()};
  if (loop.getLoopID() == nullptr) return described;
  for (const llvm::MDOperand& operand : loop.getLoopID()->operands()) {
    const auto* note = llvm::dyn_cast_or_null<llvm::MDTuple>(operand);
    if (note != nullptr && note->getNumOperands() > 1 && note->getOperand(0).equalsStr("fpga.ivdep")) {
      add_independence(*note, described);
    }
  }
  return described;
}

bool unroll_fully(llvm::Function& kernel, Asked asked, Kernel& graph, Declarations& declarations) {
  const auto copies_of = asked == Asked::yes ? copies_asked : copies_unasked;
  LoopAnalyses analyses(kernel);
  bool changed = false;
  for (llvm::Loop* loop : innermost_first(analyses.loops)) {
    const UnrolledLoop gone{declarations.index_of(place_of(*loop)), copies_of(*loop, analyses.evolution),
                            asks_for_all(*loop) || asked_copies(*loop)};
    if (gone.trips == 0) continue;
    check_size(*loop, gone.trips);
    if (!unroll(*loop, copies_at_once(gone.trips), analyses)) continue;
    changed = true;
    if (std::ranges::count(graph.unrolled_loops, gone.place, &UnrolledLoop::place) == 0) {
      graph.unrolled_loops.push_back(gone);
    }
  }
  return changed;
}

bool unroll_partly(llvm::Function& kernel) {
  LoopAnalyses analyses(kernel);
  bool changed = false;
  for (llvm::Loop* loop : innermost_first(analyses.loops)) {
    if (asks_for_all(*loop)) {
      const Place place = place_of(*loop);
      std::cerr << fmt::format("{}:{}: warning: the loop is not unrolled, since its trips are not known\n", place.file,
                               place.line);
    }
    const std::uint32_t copies = asked_copies(*loop).value_or(1);
    if (copies <= 1) continue;
    if (copies > most_partial_copies) {
      throw SourceError(place_of(*loop),
                        fmt::format("a loop that is not unrolled fully has at most {} copies", most_partial_copies));
    }
    check_size(*loop, copies);
    add_note(*loop, "unrolled", copies);
    changed |= unroll(*loop, copies, analyses);
  }
  return changed;
}

bool coalesce_loops(llvm::Function& kernel) {
  const LoopAnalyses analyses(kernel);
  const auto asks = [](const llvm::Loop* loop) { return note_of(*loop, "fpga.loop_coalesce").has_value(); };
  if (llvm::none_of(analyses.loops.getLoopsInPreorder(), asks)) return false;
  pass_values_through_memory(kernel);
  coalesce_within(analyses.loops.getTopLevelLoops());
  return true;
}

}  // namespace triveni::fpga
