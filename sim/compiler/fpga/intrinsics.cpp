#include "sim/compiler/fpga/intrinsics.hpp"

#include <llvm/IR/IntrinsicInst.h>

#include "sim/compiler/fpga/arithmetic.hpp"
#include "sim/compiler/fpga/library.hpp"

namespace triveni::fpga {
namespace {

// LLVM's name for an operator, where it is not the fabric's.
const std::map<std::string_view, std::string_view> intrinsic_operators{
    {"umin", "minimum"},
    {"umax", "maximum"},
    {"smin", "minimum_signed"},
    {"smax", "maximum_signed"},
    {"ctpop", "count_ones"},
    {"ctlz", "count_leading_zeros"},
    {"cttz", "count_trailing_zeros"},
    {"minnum", "fmin"},
    {"maxnum", "fmax"},
    {"minimum", "fmin"},
    {"maximum", "fmax"},
    {"nearbyint", "rint"},
    {"roundeven", "rint"},
    {"powi", "pown"},
    {"ptrmask", "bit_and"},
};

Value is_negative(Builder& builder, Value x) {
  return builder.resize(builder.with("shift_right", x, builder.bits_of(x) - 1), 1);
}

Value overflows(Builder& builder, const llvm::BinaryOpIntrinsic& operation, Value a, Value b, Value result) {
  const bool adds = operation.getBinaryOp() == llvm::Instruction::Add;
  if (operation.getBinaryOp() == llvm::Instruction::Mul) {
    if (!operation.isSigned()) return builder.inverse(builder.equals(builder.apply("multiply_high", a, b), 0));
    return builder.test("not_equal", builder.apply("multiply_high_signed", a, b),
                        builder.with("shift_right_signed", result, builder.bits_of(a) - 1));
  }
  if (!operation.isSigned()) return builder.test("less", adds ? result : a, adds ? a : b);
  const Value other_sign = builder.apply("bit_xor", adds ? result : a, b);
  return is_negative(builder, builder.both(builder.apply("bit_xor", result, a), other_sign));
}

Value wrapped_result(Builder& builder, const llvm::BinaryOpIntrinsic& operation, Value a, Value b) {
  if (operation.getBinaryOp() == llvm::Instruction::Mul) return builder.apply("multiply", a, b);
  return builder.apply(operation.getBinaryOp() == llvm::Instruction::Add ? "add" : "subtract", a, b);
}

Value saturated(Builder& builder, const llvm::SaturatingInst& operation, Value a, Value b) {
  const unsigned bits = builder.bits_of(a);
  const Value result = wrapped_result(builder, operation, a, b);
  const Value limit =
      operation.isSigned()
          ? builder.with("bit_xor", builder.with("shift_right_signed", a, bits - 1), llvm::maxIntN(bits))
          : builder.constant(operation.getBinaryOp() == llvm::Instruction::Add ? ~0ULL : 0, bits);
  return builder.select(overflows(builder, operation, a, b, result), limit, result);
}

Value funnel_shifted(Builder& builder, bool left, Value high, Value low, Value count) {
  const unsigned bits = builder.bits_of(high);
  const Value near =
      llvm::isPowerOf2_32(bits) ? builder.with("bit_and", count, bits - 1) : builder.with("modulo", count, bits);
  const Value far = builder.apply("subtract", builder.constant(bits, bits), near);
  const Value joined = builder.either(builder.apply("shift_left", high, left ? near : far),
                                      builder.apply("shift_right", low, left ? far : near));
  return builder.select(builder.equals(near, 0), left ? high : low, joined);
}

Value reversed(Values& values, Value x, unsigned piece) {
  const unsigned bits = values.builder().bits_of(x);
  Parts pieces;
  for (unsigned from = bits; from > 0; from -= piece) pieces.push_back(values.slice({x}, from - piece, piece));
  return values.slice(pieces, 0, bits);
}

// Each class of float is a range of its bits.
Value is_of_class(Builder& builder, Value x, const llvm::fltSemantics& format, unsigned classes) {
  const auto bits_of = [](const llvm::APFloat& real) { return real.bitcastToAPInt().getZExtValue(); };
  const std::uint64_t sign = bits_of(llvm::APFloat::getZero(format, true));
  const std::array<std::uint64_t, 7> starts{0,
                                            1,
                                            bits_of(llvm::APFloat::getSmallestNormalized(format)),
                                            bits_of(llvm::APFloat::getInf(format)),
                                            bits_of(llvm::APFloat::getInf(format)) + 1,
                                            bits_of(llvm::APFloat::getQNaN(format)),
                                            sign};
  constexpr std::array ranges{llvm::fcZero, llvm::fcSubnormal, llvm::fcNormal, llvm::fcInf, llvm::fcSNan, llvm::fcQNan};
  const Value magnitude = builder.with("bit_and", x, sign - 1);
  Value any = builder.constant(0, 1);
  for (const auto [at, range] : llvm::enumerate(ranges)) {
    const unsigned wanted = classes & range;
    if (wanted == 0) continue;
    Value is = builder.test("less", builder.with("subtract", magnitude, starts[at]),
                            builder.constant(starts[at + 1] - starts[at], builder.bits_of(x)));
    const Value negative = is_negative(builder, x);
    if (wanted != range) is = builder.both(is, (wanted & llvm::fcNegative) != 0 ? negative : builder.inverse(negative));
    any = builder.either(any, is);
  }
  return any;
}

// `name` is without "llvm." and the types.
Value compute_intrinsic(const llvm::CallInst& call, std::string_view name, Values& values, unsigned bits, Parts x) {
  Builder& builder = values.builder();
  if (const auto* operation = llvm::dyn_cast<llvm::SaturatingInst>(&call))
    return saturated(builder, *operation, x[0], x[1]);
  if (name == "canonicalize" || name == "expect") return x[0];
  if (name == "fshl" || name == "fshr") return funnel_shifted(builder, name == "fshl", x[0], x[1], x[2]);
  if (name == "bswap" || name == "bitreverse") return reversed(values, x[0], name == "bswap" ? 8 : 1);
  if (name == "abs") {
    return builder.select(is_negative(builder, x[0]), builder.apply("subtract", builder.constant(0, bits), x[0]), x[0]);
  }
  if (name == "fmuladd") {
    const Value product = operate_on_floats(builder, "float_multiply", bits, {x[0], x[1]});
    return operate_on_floats(builder, "float_add", bits, {product, x[2]});
  }
  if (name == "is.fpclass" || name == "amdgcn.class") {
    return is_of_class(builder, x[0], call.getArgOperand(0)->getType()->getScalarType()->getFltSemantics(),
                       constant_argument(call, 1, "a class of floats"));
  }
  if (intrinsic_operators.contains(name)) name = intrinsic_operators.at(name);
  const auto op = find_operator(name);
  if (!op) throw Error("the fabric has no {}", name);
  x.truncate(row_of(*op).arity);
  if (call.getType()->isFPOrFPVectorTy()) {
    if (name == "ldexp" || name == "pown") x[1] = builder.resize_signed(x[1], 32);
    return operate_on_floats(builder, name, bits, x);
  }
  return builder.apply(name, x[0], x.size() > 1 ? x[1] : no_value);
}

}  // namespace

std::optional<Parts> compute_call(const llvm::CallInst& call, Values& values) {
  Builder& builder = values.builder();
  if (const auto op = operator_for(callee_of(call))) {
    return values.for_each_element(call, call.args(), [&](unsigned bits, const Parts& operands) {
      return operate_on_floats(builder, row_of(*op).name, bits, operands);
    });
  }
  const auto* intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(&call);
  if (intrinsic == nullptr) return std::nullopt;
  if (intrinsic->isAssumeLikeIntrinsic() && call.use_empty()) return Parts{};
  if (const auto* checked = llvm::dyn_cast<llvm::WithOverflowInst>(&call)) {
    Parts results;
    Parts flags;
    for (const auto [a, b] : llvm::zip(values.of(*checked->getLHS()), values.of(*checked->getRHS()))) {
      results.push_back(wrapped_result(builder, *checked, a, b));
      flags.push_back(overflows(builder, *checked, a, b, results.back()));
    }
    results.append(flags);
    return results;
  }
  const llvm::StringRef name = llvm::Intrinsic::getBaseName(intrinsic->getIntrinsicID()).drop_front(strlen("llvm."));
  if (call.getType()->isVoidTy() || call.arg_empty()) throw Error("the fabric has no {}", name.str());
  return values.for_each_element(call, call.args(), [&](unsigned bits, const Parts& operands) {
    return compute_intrinsic(call, name, values, bits, operands);
  });
}

}  // namespace triveni::fpga
