#include "sim/compiler/fpga/addresses.hpp"

#include <llvm/ADT/MapVector.h>

#include "sim/compiler/fpga/built_ins/agreed.h"

namespace triveni::fpga {
namespace {

// They wrap as the value does.
struct Summands {
  Value variable = no_value;
  std::uint64_t constant = 0;
};

Summands split(Builder& builder, Value value, int depth = 6) {
  if (const auto number = builder.known(value)) return {builder.constant(0, builder.bits_of(value)), *number};
  const Node node = builder[value];
  if (depth == 0 || node.kind != Kind::operation) return {value};
  const bool is_sum = node.op == Operator::add || node.op == Operator::subtract;
  const bool is_scaling = node.op == Operator::multiply || node.op == Operator::shift_left;
  if (!is_sum && !(is_scaling && builder.known(node.operands[1]))) return {value};
  const Summands a = split(builder, node.operands[0], depth - 1);
  const Summands b = is_sum ? split(builder, node.operands[1], depth - 1)
                            : Summands{node.operands[1], *builder.known(node.operands[1])};
  return {builder.apply(row_of(node.op).name, a.variable, b.variable),
          evaluate(node.op, node.bits, node.bits, a.constant, b.constant, 0)};
}

// An index of 32 bits is taken as signed, and its constant as added afterwards. That could differ only 2^31 elements
// from the pointer, which for all but bytes is further than any buffer reaches.
Summands split_index(const llvm::Value& index, std::int64_t scale, unsigned bits, Values& values) {
  constexpr std::int64_t largest_constant = 1 << 24;
  Builder& builder = values.builder();
  const auto* extension = llvm::dyn_cast<llvm::CastInst>(&index);
  const bool widens_int = extension != nullptr && bits == 64 && extension->getSrcTy()->isIntegerTy(32);
  if (widens_int && (llvm::isa<llvm::SExtInst>(index) ||
                     (llvm::isa<llvm::ZExtInst>(index) && (scale > 1 || extension->hasNonNeg())))) {
    const Value narrow = values.scalar(*extension->getOperand(0));
    Summands summands = split(builder, narrow);
    if (std::abs(builder.as_signed(summands.constant, narrow)) > largest_constant) summands = {narrow};
    return {builder.resize_signed(summands.variable, bits),
            static_cast<std::uint64_t>(builder.as_signed(summands.constant, narrow))};
  }
  return split(builder, builder.resize_signed(values.scalar(index), bits));
}

std::uint64_t tag_of(unsigned space) { return space == local_space ? generic_local : generic_private; }

}  // namespace

Value compute_address(const llvm::GEPOperator& element, Values& values) {
  Builder& builder = values.builder();
  const Value base = values.scalar(*element.getPointerOperand());
  const unsigned bits = builder.bits_of(base);
  llvm::MapVector<llvm::Value*, llvm::APInt> scales;
  llvm::APInt offset(bits, 0);
  if (element.getType()->isVectorTy() || !element.collectOffset(values.layout(), bits, scales, offset)) {
    throw Error("the fabric has no vectors of addresses");
  }
  Summands sum = split(builder, base, 1);
  for (const auto& [index, scale] : scales) {
    const Summands term = split_index(*index, scale.getSExtValue(), bits, values);
    sum.variable = builder.apply("add", sum.variable, builder.with("multiply", term.variable, scale.getZExtValue()));
    sum.constant += term.constant * scale.getZExtValue();
  }
  return builder.with("add", sum.variable, sum.constant + offset.getZExtValue());
}

Value cast_address(Builder& builder, Value address, unsigned from, unsigned to) {
  const auto is_on_chip = [](unsigned space) { return space == local_space || space == private_space; };
  if (is_on_chip(from) == is_on_chip(to)) return address;
  if (is_on_chip(to)) {
    return builder.select(builder.equals(address, 0), builder.constant(null_on_chip, 32), builder.resize(address, 32));
  }
  return builder.select(builder.equals(address, null_on_chip), builder.constant(0, 64),
                        builder.with("add", builder.resize(address, 64), tag_of(from) << 32));
}

Value points_into(Builder& builder, Value generic_address, Space space) {
  const Value tag = builder.resize(builder.with("shift_right", generic_address, 32), 32);
  if (space != Space::global) return builder.equals(tag, space == Space::local ? generic_local : generic_private);
  return builder.inverse(builder.either(builder.equals(tag, generic_local), builder.equals(tag, generic_private)));
}

}  // namespace triveni::fpga
