#include "sim/compiler/fpga/values.hpp"

#include "sim/compiler/fpga/arithmetic.hpp"

namespace triveni::fpga {

std::uint64_t bytes_of(const llvm::Value& variable, const llvm::DataLayout& layout) {
  const auto* slot = llvm::dyn_cast<llvm::AllocaInst>(&variable);
  if (slot == nullptr) return layout.getTypeAllocSize(llvm::cast<llvm::GlobalVariable>(variable).getValueType());
  if (!slot->getAllocationSize(layout)) throw Error("the size of a private array must be a constant");
  return *slot->getAllocationSize(layout);
}

Values::Values(Draft& draft, const Declarations& declarations, ProgramData& data)
    : draft_(draft),
      declarations_(declarations),
      data_(data),
      layout_(draft.function().getDataLayout()),
      builder_(draft.graph.nodes) {}

Parts Values::of(const llvm::Value& value) {
  if (!parts_.contains(&value)) define(value, make(value));
  return parts_[&value];
}

Parts Values::for_each_element(const llvm::Value& result, llvm::User::const_op_range operands,
                               llvm::function_ref<Value(unsigned bits, const Parts& operands)> make_element) {
  std::vector<Parts> wholes;
  for (const llvm::Use& operand : operands) wholes.push_back(of(*operand));
  Parts parts;
  for (const Leaf& leaf : leaves(result)) {
    Parts elements;
    for (const Parts& whole : wholes) elements.push_back(whole[whole.size() == 1 ? 0 : parts.size()]);
    parts.push_back(make_element(leaf.bits, elements));
  }
  return parts;
}

Value Values::slice(const Parts& parts, std::int64_t from, unsigned bits) {
  Value joined = builder_.constant(0, bits);
  for (const Value part : parts) {
    const std::int64_t width = builder_.bits_of(part);
    if (from < width && from + bits > 0) {
      const Value low = builder_.resize(builder_.with("shift_right", part, std::max<std::int64_t>(from, 0)), bits);
      joined = builder_.either(joined, builder_.with("shift_left", low, std::max<std::int64_t>(-from, 0)));
    }
    from -= width;
  }
  return joined;
}

Parts Values::make(const llvm::Value& value) {
  if (llvm::isa<llvm::AllocaInst>(value)) return {place_on_chip(value, draft_.graph.private_bytes)};
  if (const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(&value)) {
    if (variable->getAddressSpace() == local_space) return {place_on_chip(value, draft_.graph.local_bytes)};
    return {builder_.with("add", builder_.append(Kind::query, 64, query_data), data_.offset_of(*variable))};
  }
  if (const auto* constant = llvm::dyn_cast<llvm::Constant>(&value)) return make_constant(*constant);
  const std::uint32_t offset = draft_.interface.arguments.at(llvm::cast<llvm::Argument>(value).getArgNo()).offset;
  Parts parts;
  for (const Leaf& leaf : leaves(value))
    parts.push_back(builder_.append(Kind::argument, leaf.bits, offset + leaf.offset));
  return parts;
}

Parts Values::make_constant(const llvm::Constant& constant) {
  if (llvm::isa<llvm::ConstantExpr>(constant)) return compute(llvm::cast<llvm::Operator>(constant), *this);
  if (llvm::isa<llvm::Function>(constant)) throw Error("the fabric has no pointers to functions");
  Parts parts;
  if (llvm::isa<llvm::ConstantAggregate, llvm::ConstantDataSequential>(constant)) {
    for (unsigned at = 0; const llvm::Constant* part = constant.getAggregateElement(at); ++at) parts.append(of(*part));
    return parts;
  }
  // What is undefined is 0.
  const auto bits = bits_in(constant);
  for (const Leaf& leaf : leaves(constant)) {
    parts.push_back(builder_.constant(bits ? bits->extractBitsAsZExtValue(leaf.bits, 8 * leaf.offset) : 0, leaf.bits));
  }
  return parts;
}

Value Values::place_on_chip(const llvm::Value& variable, std::uint32_t& used) {
  std::uint64_t end = used;
  const std::uint64_t offset =
      take_room(end, bytes_of(variable, layout_), variable.getPointerAlignment(layout_), declarations_.of(variable));
  used = end;
  return builder_.constant(offset, 32);
}

}  // namespace triveni::fpga
