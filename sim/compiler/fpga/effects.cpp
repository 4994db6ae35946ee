#include "sim/compiler/fpga/effects.hpp"

#include <bit>

#include "sim/compiler/fpga/addresses.hpp"
#include "sim/compiler/fpga/built_ins/agreed.h"
#include "sim/compiler/fpga/channels.hpp"

namespace triveni::fpga {
namespace {

static_assert(+item_group_id == query_group_id && +item_local_size == query_local_size &&
              +item_global_size == query_global_size && +item_groups == query_groups &&
              +item_dimensions == query_dimensions);

const std::map<llvm::AtomicRMWInst::BinOp, Atomic> atomic_updates{
    {llvm::AtomicRMWInst::Xchg, Atomic::exchange},
    {llvm::AtomicRMWInst::Add, Atomic::add},
    {llvm::AtomicRMWInst::Sub, Atomic::subtract},
    {llvm::AtomicRMWInst::And, Atomic::bit_and},
    {llvm::AtomicRMWInst::Or, Atomic::bit_or},
    {llvm::AtomicRMWInst::Xor, Atomic::bit_xor},
    {llvm::AtomicRMWInst::Min, Atomic::signed_minimum},
    {llvm::AtomicRMWInst::Max, Atomic::signed_maximum},
    {llvm::AtomicRMWInst::UMin, Atomic::unsigned_minimum},
    {llvm::AtomicRMWInst::UMax, Atomic::unsigned_maximum},
};

llvm::AtomicOrdering ordering_of(const llvm::Instruction& instruction) {
  if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) return load->getOrdering();
  if (const auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) return store->getOrdering();
  if (const auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(&instruction)) return update->getOrdering();
  return llvm::cast<llvm::AtomicCmpXchgInst>(instruction).getMergedOrdering();
}

// Of OpenCL's cl_mem_fence_flags. Images lie in global memory.
std::uint64_t fenced_by(std::optional<std::uint64_t> flags) {
  constexpr std::uint64_t clk_local = 1, clk_global_or_image = 2 | 4, clk_channel = 8;
  const auto has = [&](std::uint64_t flag) { return (flags.value_or(~0ULL) & flag) != 0; };
  return (has(clk_local) ? fenced_local : 0) | (has(clk_global_or_image) ? fenced_global : 0) |
         (has(clk_channel) ? fenced_channels : 0);
}

// The widths of the accesses that make up a scalar, which LLVM may have given any number of bytes.
llvm::SmallVector<unsigned> pieces_of(const Leaf& leaf) {
  llvm::SmallVector<unsigned> pieces;
  for (unsigned left = llvm::alignTo(leaf.bits, 8); left > 0; left -= pieces.back())
    pieces.push_back(std::bit_floor(left));
  return pieces;
}

}  // namespace

std::optional<Parts> Effects::perform(const llvm::Instruction& instruction, Value predicate) {
  const auto fence = [&] { builder_.append(Kind::fence, 0, fenced_local | fenced_global); };
  if (const auto* called = llvm::dyn_cast<llvm::CallInst>(&instruction)) return call(*called, predicate);
  if (!llvm::isa<llvm::LoadInst, llvm::StoreInst>(instruction) && !instruction.isAtomic()) return std::nullopt;
  Parts parts;
  if (llvm::isa<llvm::FenceInst>(instruction)) {
    fence();
    return parts;
  }
  if (isReleaseOrStronger(ordering_of(instruction))) fence();
  if (const auto* loaded = llvm::dyn_cast<llvm::LoadInst>(&instruction)) {
    parts = load(*loaded, predicate);
  } else if (const auto* stored = llvm::dyn_cast<llvm::StoreInst>(&instruction)) {
    parts = store(*stored, predicate);
  } else {
    parts = update(instruction, predicate);
  }
  if (isAcquireOrStronger(ordering_of(instruction))) fence();
  return parts;
}

Effects::Request Effects::request(Kind kind, Value predicate, const llvm::Value& pointer, bool is_volatile) {
  Request request{kind, predicate, &pointer, {.is_volatile = is_volatile}, memories_.reached_by(pointer)};
  const llvm::Value* source = pointer.stripInBoundsOffsets();
  if (callee_of(*source) == "__fpga_unit") {
    const auto& unit = llvm::cast<llvm::CallInst>(*source);
    request.access.hint = static_cast<Access::Hint>(constant_argument(unit, 1, "the kind of unit"));
    request.access.cache_bytes = constant_argument(unit, 2, "the size of a load's cache");
  }
  return request;
}

Value Effects::access(const Request& request, std::uint64_t offset, unsigned bits, Value value, Value expected) {
  const Value address = builder_.with("add", values_.scalar(*request.pointer), offset);
  Value result = builder_.constant(0, bits);
  for (const std::uint32_t memory : request.memories) {
    const Space space = draft_.graph.memories[memory].space;
    Value predicate = request.predicate;
    if (request.memories.size() > 1) predicate = builder_.both(predicate, points_into(builder_, address, space));
    if (builder_.known(predicate) == 0) continue;
    if (request.kind != Kind::load && draft_.graph.memories[memory].is_table) throw Error("this writes to a constant");
    draft_.graph.accesses.emplace_back(request.access).memory = memory;
    const Value node =
        builder_.append(request.kind, bits, draft_.graph.accesses.size() - 1,
                        {predicate, builder_.resize(address, space == Space::global ? 64 : 32), value, expected});
    if (request.kind != Kind::store) result = builder_.either(result, node);
  }
  return result;
}

Parts Effects::load(const llvm::LoadInst& load, Value predicate) {
  const Request loading = request(Kind::load, predicate, *load.getPointerOperand(), !load.isSimple());
  Parts parts;
  for (const Leaf& leaf : values_.leaves(load)) {
    Parts pieces;
    std::uint64_t offset = leaf.offset;
    for (const unsigned bits : pieces_of(leaf))
      pieces.push_back(access(loading, std::exchange(offset, offset + bits / 8), bits));
    parts.push_back(values_.slice(pieces, 0, leaf.bits));
  }
  return parts;
}

Parts Effects::store(const llvm::StoreInst& store, Value predicate) {
  const Request storing = request(Kind::store, predicate, *store.getPointerOperand(), !store.isSimple());
  const llvm::Value& stored = *store.getValueOperand();
  for (const auto [leaf, part] : llvm::zip(values_.leaves(stored), values_.of(stored))) {
    unsigned from = 0;
    for (const unsigned bits : pieces_of(leaf)) {
      access(storing, leaf.offset + from / 8, bits, values_.slice({part}, from, bits));
      from += bits;
    }
  }
  return {};
}

Parts Effects::update(const llvm::Instruction& atomic, Value predicate) {
  Request updating = request(Kind::atomic, predicate, *atomic.getOperand(0), false);
  const Value first = values_.scalar(*atomic.getOperand(1));
  if (const auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(&atomic)) {
    if (!atomic_updates.contains(update->getOperation())) throw Error("the fabric has no such atomic");
    updating.access.atomic = atomic_updates.at(update->getOperation());
    return {access(updating, 0, builder_.bits_of(first), first)};
  }
  updating.access.atomic = Atomic::compare_exchange;
  const Value old = access(updating, 0, builder_.bits_of(first), values_.scalar(*atomic.getOperand(2)), first);
  return {old, builder_.test("equal", old, first)};
}

// With an index that is not a constant, each channel of the array gets a node, of which one is in use.
Parts Effects::move_element(const llvm::CallInst& call, Value predicate) {
  const auto number = [&](ChannelArgument at) { return constant_argument(call, at, "a channel"); };
  const auto kind = static_cast<Kind>(number(channel_kind));
  const Value index = values_.scalar(*call.getArgOperand(channel_index));
  if (builder_.known(index) >= number(channel_count)) throw Error("the index lies outside the array of channels");
  const std::vector<Leaf> leaves = values_.leaves(call);
  Parts results;
  for (const Leaf& leaf : leaves) results.push_back(builder_.constant(0, leaf.bits));
  for (std::uint64_t at = 0; at < number(channel_count); ++at) {
    const Value chosen = builder_.both(predicate, builder_.equals(index, at));
    if (builder_.known(chosen) == 0) continue;
    Value packed = no_value;
    for (const llvm::Use& argument : llvm::drop_begin(call.args(), channel_words)) {
      const Value word = values_.scalar(*argument);
      packed = builder_.append(Kind::pack, builder_.bits_of(word), 0, {word, packed});
    }
    const Value moved = builder_.append(kind, 1, number(channel_first) + at, {chosen, packed});
    results[0] = builder_.either(results[0], moved);
    for (unsigned word = 1; word < results.size(); ++word) {
      results[word] =
          builder_.either(results[word], builder_.append(Kind::unpack, leaves[word].bits, word - 1, {moved}));
    }
  }
  return results;
}

std::optional<Parts> Effects::call(const llvm::CallInst& call, Value predicate) {
  const llvm::StringRef name = callee_of(call);
  if (name.starts_with(channel_call)) return move_element(call, predicate);
  if (name == "__fpga_keep") return Parts{};
  if (name == "__fpga_unit") return values_.of(*call.getArgOperand(0));
  if (name == "__fpga_printf_buffer")
    return Parts{builder_.append(Kind::argument, 64, draft_.interface.printf_buffer_at)};
  if (name == "__fpga_item") {
    const std::uint64_t number = constant_argument(call, 0, "an item's number");
    if (number < item_global_offset) return Parts{builder_.append(Kind::query, 32, number)};
    return Parts{
        builder_.append(Kind::argument, 32, draft_.interface.global_offset_at + 8 * (number - item_global_offset))};
  }
  if (name != "__fpga_barrier" && name != "__fpga_fence") return std::nullopt;
  const std::uint64_t fenced = fenced_by(builder_.known(values_.scalar(*call.getArgOperand(0))));
  const bool waits = name == "__fpga_barrier" && !draft_.graph.single_work_item;
  if (waits || fenced != 0) builder_.append(waits ? Kind::barrier : Kind::fence, 0, fenced);
  return Parts{};
}

}  // namespace triveni::fpga
