#include "sim/compiler/fpga/kernels.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "sim/compiler/fpga/built_ins/agreed.h"
#include "sim/compiler/fpga/ir.hpp"
#include "sim/fpga/validation.hpp"

namespace triveni::fpga {
namespace {

constexpr std::uint64_t most_inlined_instructions = 1 << 22;
constexpr std::uint64_t most_straight_copies = 64;  // words of a copy that needs no loop
constexpr std::uint32_t usual_largest_group = 256;  // of a kernel with a barrier whose source does not say

// The size of a function with all that it calls. One that is being measured has 0.
std::uint64_t inlined_size(const llvm::Function& function,
                           llvm::DenseMap<const llvm::Function*, std::uint64_t>& sizes) {
  sizes[&function] = 0;
  std::uint64_t size = 1 + function.getInstructionCount();
  for (const llvm::Instruction& instruction : instructions(function)) {
    const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    const llvm::Function* callee = call == nullptr ? nullptr : call->getCalledFunction();
    if (callee == nullptr) continue;
    const std::uint64_t more = sizes.contains(callee) ? sizes[callee] : inlined_size(*callee, sizes);
    if (more == 0) {
      throw SourceError(place_of(*call), fmt::format("{} calls itself, and a pipeline cannot", callee_of(*call).str()));
    }
    size += more;
    if (size > most_inlined_instructions) {
      throw SourceError(place_of(*call), fmt::format("with this call, the function has more than {} operations",
                                                     most_inlined_instructions));
    }
  }
  return sizes[&function] = size;
}

Kernel read_attributes(const compiler::Kernel& interface, const Declaration& source) {
  llvm::Function& function = *interface.function;
  Kernel graph{.name = source.name,
               .autorun = source.has("autorun"),
               .lanes = source.number("num_simd_work_items", 1, 1, limits::lanes),
               .compute_units = source.number("num_compute_units", 1, 1, limits::compute_units),
               .max_group_size = source.number("max_work_group_size", 0, 1, limits::group_size),
               .argument_bytes = interface.description[".kernarg_segment_size"]};
  if (interface.description.contains(".reqd_workgroup_size")) {
    graph.required_group_size = interface.description[".reqd_workgroup_size"].get<std::array<std::uint32_t, 3>>();
  }
  const bool promised = source.has("task") || source.number("max_global_work_dim", 3, 0, 3) == 0;
  graph.single_work_item =
      promised || (calls_of(function, "__fpga_item").empty() && calls_of(function, "__fpga_barrier").empty());
  if (graph.autorun && !function.arg_empty()) throw SourceError(source.place, "an autorun kernel has no arguments");
  if (graph.autorun && !graph.single_work_item && !graph.required_group_size) {
    throw SourceError(source.place, "an autorun kernel needs max_global_work_dim(0) or reqd_work_group_size");
  }
  return graph;
}

// The range of what a work-item function can give.
std::pair<std::uint32_t, std::uint32_t> range_of(unsigned number, const Kernel& graph, bool has_offset) {
  const unsigned first = number >= item_global_offset ? unsigned{item_global_offset} : number - number % 3;
  const std::uint32_t least = first == item_local_id || first == item_group_id || first == item_global_offset ? 0 : 1;
  // An autorun kernel is one group.
  const bool is_of_grid = first == item_group_id || first == item_groups || first == item_global_offset;
  if (graph.single_work_item || (graph.autorun && is_of_grid) || (first == item_global_offset && !has_offset)) {
    return {least, least};
  }
  if (graph.required_group_size && (first == item_local_id || first == item_local_size)) {
    const std::uint32_t size = (*graph.required_group_size)[number - first];
    return first == item_local_id ? std::pair(0U, size - 1) : std::pair(size, size);
  }
  return {least, INT32_MAX};
}

void fill_in_items(llvm::Function& function, const Kernel& graph, bool has_offset) {
  for (llvm::CallInst* call : calls_of(function, "__fpga_item")) {
    const auto [least, most] = range_of(constant_argument(*call, 0, "an item's number"), graph, has_offset);
    if (least == most) {
      replace(*call, llvm::ConstantInt::get(call->getType(), least));
    } else {
      call->addRangeRetAttr({llvm::APInt(32, least), llvm::APInt(32, most + 1)});
    }
  }
}

void add_scratch(llvm::Function& function, const Kernel& graph) {
  const std::vector<llvm::CallInst*> calls = calls_of(function, "__fpga_scratch");
  if (calls.empty()) return;
  std::uint64_t items = graph.max_group_size != 0 ? graph.max_group_size : usual_largest_group;
  if (const auto& sizes = graph.required_group_size) items = std::uint64_t{(*sizes)[0]} * (*sizes)[1] * (*sizes)[2];
  auto* type = llvm::ArrayType::get(llvm::Type::getInt64Ty(function.getContext()), items);
  auto* scratch = new llvm::GlobalVariable(*function.getParent(), type, false, llvm::GlobalValue::InternalLinkage,
                                           llvm::UndefValue::get(type), "__fpga_scratch.words", nullptr,
                                           llvm::GlobalValue::NotThreadLocal, local_space);
  for (llvm::CallInst* call : calls) replace(*call, scratch);
}

// To LLVM, `restrict` would let an access cross a barrier or a fence.
void drop_restriction_if_shared(llvm::Function& function) {
  const auto orders = [](const llvm::Instruction& instruction) {
    return callee_of(instruction) == "__fpga_barrier" || callee_of(instruction) == "__fpga_fence" ||
           (instruction.isAtomic() && !llvm::isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(instruction));
  };
  if (llvm::none_of(instructions(function), orders)) return;
  for (llvm::Argument& argument : function.args()) argument.removeAttr(llvm::Attribute::NoAlias);
}

// Copies count along the first axis first.
void fill_in_compute_id(llvm::Function& function, const Declaration& source, std::uint32_t copy) {
  std::vector<std::uint32_t> sizes;
  if (source.has("num_compute_units")) sizes = source.attributes.at("num_compute_units");
  sizes.resize(3, 1);
  for (llvm::CallInst* call : calls_of(function, "get_compute_id")) {
    if (!source.has("autorun") && source.number("num_compute_units", 1, 1, limits::compute_units) > 1) {
      throw SourceError(place_of(*call), "only an autorun kernel can tell its compute units apart");
    }
    const std::array ids{copy % sizes[0], copy / sizes[0] % sizes[1], copy / sizes[0] / sizes[1], 0U};
    const std::uint64_t axis = constant_argument(*call, 0, "the axis of get_compute_id");
    replace(*call, llvm::ConstantInt::get(call->getType(), ids[std::min<std::uint64_t>(axis, 3)]));
  }
}

void expand_copy(llvm::MemIntrinsic& copy) {
  auto* transfer = llvm::dyn_cast<llvm::MemTransferInst>(&copy);
  const auto* bytes = llvm::dyn_cast<llvm::ConstantInt>(copy.getLength());
  // The fabric has no need of alignment, but an array's banks are best met in words of its own width.
  const bool is_wide =
      copy.getDestAlign().valueOrOne() >= 8 && (!transfer || transfer->getSourceAlign().valueOrOne() >= 8);
  const std::uint64_t width = bytes == nullptr ? 1 : llvm::MinAlign(bytes->getZExtValue(), is_wide ? 8 : 4);
  llvm::IRBuilder<> builder(&copy);
  llvm::Type* word = builder.getIntNTy(8 * width);
  llvm::Value* filling = nullptr;
  if (transfer == nullptr) {
    filling = builder.CreateMul(builder.CreateZExt(llvm::cast<llvm::MemSetInst>(copy).getValue(), word),
                                llvm::ConstantInt::get(word, llvm::APInt::getSplat(8 * width, llvm::APInt(8, 1))));
  }
  const auto move = [&](llvm::Value* index) {
    llvm::Value* value = filling;
    if (transfer != nullptr) {
      value = builder.CreateAlignedLoad(word, builder.CreateGEP(word, transfer->getSource(), index), llvm::Align(1),
                                        copy.isVolatile());
    }
    builder.CreateAlignedStore(value, builder.CreateGEP(word, copy.getDest(), index), llvm::Align(1),
                               copy.isVolatile());
  };
  if (bytes != nullptr && bytes->getZExtValue() / width <= most_straight_copies) {
    for (std::uint64_t at = 0; at < bytes->getZExtValue() / width; ++at) move(builder.getInt32(at));
    return;
  }
  llvm::Value* words =
      builder.CreateUDiv(builder.CreateTrunc(copy.getLength(), builder.getInt32Ty()), builder.getInt32(width));
  const auto [body, index] =
      SplitBlockAndInsertSimpleForLoop(words, SplitBlockAndInsertIfThen(builder.CreateIsNotNull(words), &copy, false));
  builder.SetInsertPoint(body);
  builder.SetCurrentDebugLocation(copy.getDebugLoc());
  move(index);
}

}  // namespace

void mark_for_inlining(llvm::Module& program, const std::vector<compiler::Kernel>& kernels) {
  llvm::DenseMap<const llvm::Function*, std::uint64_t> sizes;
  for (const compiler::Kernel& kernel : kernels) inlined_size(*kernel.function, sizes);
  for (llvm::GlobalVariable& variable : program.globals()) {
    if (!variable.isDeclaration() && !variable.hasAppendingLinkage())
      variable.setLinkage(llvm::GlobalValue::InternalLinkage);
  }
  for (llvm::Function& function : program) {
    if (function.isDeclaration()) continue;
    const bool is_kernel = std::ranges::count(kernels, &function, &compiler::Kernel::function) != 0;
    function.setLinkage(is_kernel ? llvm::GlobalValue::ExternalLinkage : llvm::GlobalValue::InternalLinkage);
    function.setCallingConv(llvm::CallingConv::C);
    function.setAttributes(function.getAttributes().removeFnAttributes(program.getContext()));
    function.addFnAttr(llvm::Attribute::AlwaysInline);
    for (llvm::Argument& argument : function.args()) {
      if (!is_kernel) argument.removeAttr(llvm::Attribute::NoAlias);
      // Programs cast pointers to types that are wider than their alignment.
      if (!argument.hasPointeeInMemoryValueAttr()) argument.removeAttr(llvm::Attribute::Alignment);
    }
    for (llvm::User* user : function.users()) {
      auto* call = llvm::dyn_cast<llvm::CallInst>(user);
      if (call == nullptr) continue;
      call->setCallingConv(llvm::CallingConv::C);
      call->removeFnAttr(llvm::Attribute::NoInline);
    }
  }
}

std::vector<Draft> specialise(const compiler::Kernel& interface, Declarations& declarations) {
  llvm::Function& function = *interface.function;
  const Declaration source = declarations.of(function);
  Draft draft{interface, read_attributes(interface, source)};
  draft.graph.place = declarations.index_of(source.place);
  fill_in_items(function, draft.graph, source.number("uses_global_work_offset", 1, 0, 1) != 0);
  add_scratch(function, draft.graph);
  drop_restriction_if_shared(function);

  const std::uint32_t copies = draft.graph.autorun ? std::exchange(draft.graph.compute_units, 1) : 1;
  std::vector drafts(copies, draft);
  for (std::uint32_t copy = 1; copy < copies; ++copy) {
    llvm::ValueToValueMapTy copied;
    drafts[copy].interface.function = CloneFunction(&function, copied);
  }
  for (std::uint32_t copy = 0; copy < copies; ++copy) fill_in_compute_id(drafts[copy].function(), source, copy);
  return drafts;
}

void expand_copies(llvm::Function& kernel) {
  std::vector<llvm::MemIntrinsic*> copies;
  for (llvm::Instruction& instruction : instructions(kernel)) {
    if (llvm::isa<llvm::MemCpyInst, llvm::MemSetInst>(instruction))
      copies.push_back(llvm::cast<llvm::MemIntrinsic>(&instruction));
  }
  for (llvm::MemIntrinsic* copy : copies) {
    expand_copy(*copy);
    copy->eraseFromParent();
  }
}

}  // namespace triveni::fpga
