#include "sim/compiler/fpga/arithmetic.hpp"

#include <llvm/Support/DivisionByConstantInfo.h>

#include <bit>

#include "sim/compiler/fpga/addresses.hpp"

namespace triveni::fpga {
namespace {

using llvm::Instruction;

const std::map<unsigned, std::string_view> instruction_operators{
    {Instruction::Add, "add"},
    {Instruction::Sub, "subtract"},
    {Instruction::Mul, "multiply"},
    {Instruction::UDiv, "divide"},
    {Instruction::SDiv, "divide_signed"},
    {Instruction::URem, "modulo"},
    {Instruction::SRem, "modulo_signed"},
    {Instruction::Shl, "shift_left"},
    {Instruction::LShr, "shift_right"},
    {Instruction::AShr, "shift_right_signed"},
    {Instruction::And, "bit_and"},
    {Instruction::Or, "bit_or"},
    {Instruction::Xor, "bit_xor"},
    {Instruction::Select, "select"},
    {Instruction::Trunc, "zero_extend"},
    {Instruction::PtrToInt, "zero_extend"},
    {Instruction::IntToPtr, "zero_extend"},
    {Instruction::FNeg, "float_negate"},
    {Instruction::FAdd, "float_add"},
    {Instruction::FSub, "float_subtract"},
    {Instruction::FMul, "float_multiply"},
    {Instruction::FDiv, "float_divide"},
    {Instruction::FRem, "fmod"},
    {Instruction::FPToUI, "to_unsigned"},
    {Instruction::FPToSI, "to_signed"},
    {Instruction::UIToFP, "from_unsigned"},
    {Instruction::SIToFP, "from_signed"},
    {Instruction::FPTrunc, "float_resize"},
    {Instruction::FPExt, "float_resize"},
};

// Division by a constant is multiplication by its reciprocal (Warren, Hacker's Delight, chapter 10).
Value quotient_by(Builder& builder, Value x, const llvm::APInt& divisor) {
  if (divisor.isPowerOf2()) return builder.with("shift_right", x, divisor.logBase2());
  const auto plan = llvm::UnsignedDivisionByConstantInfo::get(divisor);
  Value high = builder.with("multiply_high", builder.with("shift_right", x, plan.PreShift), plan.Magic.getZExtValue());
  if (plan.IsAdd) high = builder.apply("add", builder.with("shift_right", builder.apply("subtract", x, high), 1), high);
  return builder.with("shift_right", high, plan.PostShift);
}

Value signed_quotient_by(Builder& builder, Value x, const llvm::APInt& divisor) {
  const unsigned top = builder.bits_of(x) - 1;
  if (divisor.isPowerOf2() && !divisor.isNegative()) {
    const Value bias = builder.with("bit_and", builder.with("shift_right_signed", x, top), divisor.getZExtValue() - 1);
    return builder.with("shift_right_signed", builder.apply("add", x, bias), divisor.logBase2());
  }
  const auto plan = llvm::SignedDivisionByConstantInfo::get(divisor);
  Value high = builder.with("multiply_high_signed", x, plan.Magic.getZExtValue());
  if (divisor.isNegative() != plan.Magic.isNegative())
    high = builder.apply(divisor.isNegative() ? "subtract" : "add", high, x);
  high = builder.with("shift_right_signed", high, plan.ShiftAmount);
  return builder.apply("add", high, builder.with("shift_right", high, top));
}

Value divided(Builder& builder, std::string_view name, Value x, Value y) {
  const llvm::APInt divisor(builder.bits_of(y), builder.known(y).value_or(0));
  if (divisor.isZero() || divisor.isAllOnes() || divisor.getBitWidth() < 3) return builder.apply(name, x, y);
  const Value quotient =
      name.ends_with("_signed") ? signed_quotient_by(builder, x, divisor) : quotient_by(builder, x, divisor);
  return name.starts_with("divide") ? quotient : builder.apply("subtract", x, builder.apply("multiply", quotient, y));
}

Value compared(Builder& builder, llvm::CmpInst::Predicate predicate, Value a, Value b) {
  using enum llvm::CmpInst::Predicate;
  const auto floats = [&](std::string_view name) { return operate_on_floats(builder, name, 1, {a, b}); };
  switch (predicate) {
    case ICMP_EQ: return builder.test("equal", a, b);
    case ICMP_NE: return builder.test("not_equal", a, b);
    case ICMP_ULT: return builder.test("less", a, b);
    case ICMP_SLT: return builder.test("less_signed", a, b);
    case ICMP_ULE: return builder.test("at_most", a, b);
    case ICMP_SLE: return builder.test("at_most_signed", a, b);
    case FCMP_FALSE: return builder.constant(0, 1);
    case FCMP_OEQ: return floats("float_equal");
    case FCMP_OLT: return floats("float_less");
    case FCMP_OLE: return floats("float_at_most");
    case FCMP_ONE: return floats("float_less_or_greater");
    case FCMP_UNO: return floats("float_unordered");
    default: break;
  }
  if (llvm::CmpInst::isIntPredicate(predicate) || predicate == FCMP_OGT || predicate == FCMP_OGE) {
    return compared(builder, llvm::CmpInst::getSwappedPredicate(predicate), b, a);
  }
  return builder.inverse(compared(builder, llvm::CmpInst::getInversePredicate(predicate), a, b));
}

bool is_disjoint_or(const llvm::Value& value) {
  const auto* operation = llvm::dyn_cast<llvm::PossiblyDisjointInst>(&value);
  return operation != nullptr && operation->isDisjoint();
}

// Where a sum with a constant cannot overflow, the constant is added after the extension, where synthesis sees it.
Value extended(const llvm::Operator& extension, Values& values, Value narrow, unsigned bits) {
  Builder& builder = values.builder();
  const bool is_positive =
      llvm::isa<llvm::PossiblyNonNegInst>(extension) && llvm::cast<Instruction>(extension).hasNonNeg();
  const bool is_signed = extension.getOpcode() == Instruction::SExt || is_positive;
  const auto extend = [&](Value value) {
    return is_signed ? builder.resize_signed(value, bits) : builder.resize(value, bits);
  };
  const auto* sum = llvm::dyn_cast<llvm::BinaryOperator>(extension.getOperand(0));
  if (sum == nullptr || !llvm::isa<llvm::ConstantInt>(sum->getOperand(1))) return extend(narrow);
  const bool is_exact = is_disjoint_or(*sum) || (sum->getOpcode() == Instruction::Add &&
                                                 (is_signed ? sum->hasNoSignedWrap() : sum->hasNoUnsignedWrap()));
  if (!is_exact) return extend(narrow);
  return builder.apply("add", extend(values.scalar(*sum->getOperand(0))), extend(values.scalar(*sum->getOperand(1))));
}

// One element of an operation that works on each alike.
Value compute_element(const llvm::Operator& operation, Values& values, unsigned bits, Parts operands) {
  Builder& builder = values.builder();
  const unsigned opcode = operation.getOpcode();
  if (opcode == Instruction::Freeze) return operands[0];
  if (opcode == Instruction::ZExt || opcode == Instruction::SExt) return extended(operation, values, operands[0], bits);
  if (opcode == Instruction::AddrSpaceCast) {
    return cast_address(builder, operands[0], operation.getOperand(0)->getType()->getPointerAddressSpace(),
                        operation.getType()->getPointerAddressSpace());
  }
  if (const auto* comparison = llvm::dyn_cast<llvm::CmpInst>(&operation)) {
    return compared(builder, comparison->getPredicate(), operands[0], operands[1]);
  }
  if (!instruction_operators.contains(opcode)) throw Error("the fabric has no {}", Instruction::getOpcodeName(opcode));
  const std::string_view name = is_disjoint_or(operation) ? "add" : instruction_operators.at(opcode);
  if (Instruction::isIntDivRem(opcode)) return divided(builder, name, operands[0], operands[1]);
  if (row_of(operator_named(name)).cost >= CostClass::float_add || opcode == Instruction::FNeg) {
    return operate_on_floats(builder, name, bits, operands);
  }
  operands.resize(3, no_value);
  return builder.operate(name, bits, operands[0], operands[1], operands[2]);
}

bool is_long_integer(const llvm::Value& value) { return value.getType()->getScalarSizeInBits() > 64; }

// The same bits, `from` further on and cut up as the result's type is.
Parts recut(const llvm::Operator& operation, Values& values, std::int64_t from) {
  const Parts whole = values.of(*operation.getOperand(0));
  Parts parts;
  for (const Leaf& leaf : values.leaves(operation)) {
    parts.push_back(values.slice(whole, from, leaf.bits));
    from += leaf.bits;
  }
  return parts;
}

// LLVM makes such integers only to move the bits of a structure or a vector.
std::optional<Parts> compute_long(const llvm::Operator& operation, Values& values) {
  const unsigned opcode = operation.getOpcode();
  if (opcode == Instruction::Trunc || opcode == Instruction::ZExt) return recut(operation, values, 0);
  if (Instruction::isBitwiseLogicOp(opcode) || opcode == Instruction::Select || opcode == Instruction::Freeze)
    return {};
  Builder& builder = values.builder();
  if (const auto* comparison = llvm::dyn_cast<llvm::ICmpInst>(&operation); comparison && comparison->isEquality()) {
    Value same = builder.constant(1, 1);
    for (const auto [a, b] : llvm::zip(values.of(*operation.getOperand(0)), values.of(*operation.getOperand(1)))) {
      same = builder.both(same, builder.test("equal", a, b));
    }
    return Parts{comparison->isTrueWhenEqual() ? same : builder.inverse(same)};
  }
  const bool shifts = opcode == Instruction::Shl || opcode == Instruction::LShr;
  const auto distance = shifts ? bits_in(*operation.getOperand(1)) : std::nullopt;
  if (!distance) throw Error("the fabric has no {} of more than 64 bits", Instruction::getOpcodeName(opcode));
  return recut(operation, values, (opcode == Instruction::Shl ? -1 : 1) * distance->getSExtValue());
}

Parts compute_on_vector(const llvm::Operator& operation, Values& values) {
  Builder& builder = values.builder();
  Parts elements = values.of(*operation.getOperand(0));
  if (const auto* shuffle = llvm::dyn_cast<llvm::ShuffleVectorInst>(&operation)) {
    elements.append(values.of(*operation.getOperand(1)));
    const Value undefined = builder.constant(0, builder.bits_of(elements[0]));
    Parts picked;
    for (const int at : shuffle->getShuffleMask()) picked.push_back(at < 0 ? undefined : elements[at]);
    return picked;
  }
  const Value index = builder.resize(values.scalar(*operation.getOperand(operation.getNumOperands() - 1)), 32);
  Value picked = elements[0];
  for (const auto [at, element] : llvm::enumerate(elements)) {
    if (operation.getOpcode() == Instruction::ExtractElement) {
      picked = builder.select(builder.equals(index, at), element, picked);
    } else {
      element = builder.select(builder.equals(index, at), values.scalar(*operation.getOperand(1)), element);
    }
  }
  return operation.getOpcode() == Instruction::ExtractElement ? Parts{picked} : elements;
}

// The scalars of an aggregate that come before a member.
std::size_t leaves_before(llvm::Type* type, llvm::ArrayRef<unsigned> path, const llvm::DataLayout& layout) {
  std::size_t count = 0;
  for (const unsigned index : path) {
    if (type->isArrayTy()) count += index * leaves_of(type->getArrayElementType(), layout).size();
    for (unsigned at = 0; type->isStructTy() && at < index; ++at)
      count += leaves_of(type->subtypes()[at], layout).size();
    type = llvm::ExtractValueInst::getIndexedType(type, index);
  }
  return count;
}

Parts compute_on_aggregate(const llvm::Operator& operation, Values& values) {
  const llvm::Value& aggregate = *operation.getOperand(0);
  Parts parts = values.of(aggregate);
  if (const auto* insertion = llvm::dyn_cast<llvm::InsertValueInst>(&operation)) {
    llvm::copy(values.of(*operation.getOperand(1)),
               parts.begin() + leaves_before(aggregate.getType(), insertion->getIndices(), values.layout()));
    return parts;
  }
  const auto path = llvm::cast<llvm::ExtractValueInst>(operation).getIndices();
  return Parts(llvm::ArrayRef(parts).slice(leaves_before(aggregate.getType(), path, values.layout()),
                                           values.leaves(operation).size()));
}

}  // namespace

Value operate_on_floats(Builder& builder, std::string_view name, unsigned bits, Parts operands) {
  const bool takes_halves = builder.bits_of(operands[0]) == 16 && !name.starts_with("from_") && name != "float_resize";
  const bool gives_half = bits == 16 && !name.starts_with("to_") && name != "float_resize";
  for (Value& operand : operands) {
    if (takes_halves && builder.bits_of(operand) == 16) operand = builder.operate("float_resize", 32, operand);
  }
  operands.resize(3, no_value);
  const Value result = builder.operate(name, gives_half ? 32 : bits, operands[0], operands[1], operands[2]);
  return gives_half ? builder.operate("float_resize", 16, result) : result;
}

Parts compute(const llvm::Operator& operation, Values& values) {
  switch (operation.getOpcode()) {
    case Instruction::BitCast: return recut(operation, values, 0);
    case Instruction::GetElementPtr: return {compute_address(llvm::cast<llvm::GEPOperator>(operation), values)};
    case Instruction::ExtractElement:
    case Instruction::InsertElement:
    case Instruction::ShuffleVector: return compute_on_vector(operation, values);
    case Instruction::ExtractValue:
    case Instruction::InsertValue: return compute_on_aggregate(operation, values);
    default: break;
  }
  if (is_long_integer(operation) || is_long_integer(*operation.getOperand(0))) {
    if (const auto parts = compute_long(operation, values)) return *parts;
  }
  return values.for_each_element(operation, operation.operands(), [&](unsigned bits, const Parts& operands) {
    return compute_element(operation, values, bits, operands);
  });
}

}  // namespace triveni::fpga
