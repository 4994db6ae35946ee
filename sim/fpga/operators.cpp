#include "sim/fpga/operators.hpp"

#include <pmmintrin.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cmath>
#include <limits>
#include <type_traits>

#include "sim/fpga/real_functions.hpp"

namespace triveni::fpga {
namespace {

using Word = std::uint64_t;

// An integer operator's view of its step. With `Bits` of 0, the widths are those that the step holds.
template <unsigned Bits>
struct Integers {
  const Step& step;
  Word a;
  Word b;

  unsigned spare() const { return Bits == 0 ? step.widths.spare_bits : 64 - Bits; }
  unsigned bits() const { return 64 - spare(); }
  std::int64_t signed_a() const { return static_cast<std::int64_t>(a << spare()) >> spare(); }
  std::int64_t signed_b() const { return static_cast<std::int64_t>(b << spare()) >> spare(); }
  Word cut(Word value) const { return value << spare() >> spare(); }
  Word resized(Word value) const { return value << step.widths.result_spare_bits >> step.widths.result_spare_bits; }
};

template <auto Meaning, unsigned Bits>
const Step* integer_step(const Step* step, Word* wires) {
  wires[step->result] = Meaning(Integers<Bits>{*step, wires[step->a], wires[step->b]});
  TRIVENI_NEXT_STEP(step, wires);
}

template <auto Meaning>
StepFunction resizing(unsigned bits, unsigned /*result_bits*/) {
  if (bits == 32) return integer_step<Meaning, 32>;
  return bits == 64 ? integer_step<Meaning, 64> : integer_step<Meaning, 0>;
}

template <auto Meaning>
StepFunction integer(unsigned bits, unsigned result_bits) {
  return bits == result_bits ? resizing<Meaning>(bits, result_bits) : nullptr;
}

template <auto Meaning>
StepFunction comparison(unsigned bits, unsigned result_bits) {
  return result_bits == 1 ? resizing<Meaning>(bits, result_bits) : nullptr;
}

const Step* select_step(const Step* step, Word* wires) {
  // Both are read, since the host would often mispredict a branch.
  const Word chosen = -wires[step->a];
  wires[step->result] = (wires[step->b] & chosen) | (wires[step->c] & ~chosen);
  TRIVENI_NEXT_STEP(step, wires);
}

StepFunction selection(unsigned bits, unsigned /*result_bits*/) { return bits == 1 ? select_step : nullptr; }

template <typename Real>
using BitsOf =
    std::conditional_t<sizeof(Real) == 8, Word, std::conditional_t<sizeof(Real) == 4, std::uint32_t, std::uint16_t>>;

template <typename Real>
Real real_in(Word wire) {
  return std::bit_cast<Real>(static_cast<BitsOf<Real>>(wire));
}

// A float operator's view of its step.
template <typename Real>
struct Reals {
  using Wide = std::conditional_t<sizeof(Real) == 8, long double, double>;

  const Step& step;
  const Word* wires;

  Real a() const { return real_in<Real>(wires[step.a]); }
  Real b() const { return real_in<Real>(wires[step.b]); }
  Real c() const { return real_in<Real>(wires[step.c]); }
  // The C library's error in this type vanishes when the result is rounded.
  Wide wide_a() const { return a(); }
  Wide wide_b() const { return b(); }
  int integer_b() const { return static_cast<int>(wires[step.b]); }
  unsigned result_bits() const { return 64 - step.widths.result_spare_bits; }
};

// The simulator runs with the host's denormals flushed, which OpenCL allows only of single precision.
// The fences keep the operands' loads and the result's store, and so the arithmetic, between the two changes.
void keeping_denormals(auto action) {
  const unsigned control = _mm_getcsr();
  _mm_setcsr(control & ~(_MM_FLUSH_ZERO_MASK | _MM_DENORMALS_ZERO_MASK));
  std::atomic_signal_fence(std::memory_order_seq_cst);
  action();
  std::atomic_signal_fence(std::memory_order_seq_cst);
  _mm_setcsr(control);
}

template <auto Meaning, typename Real, typename Result>
const Step* real_step(const Step* step, Word* wires) {
  const auto compute = [=] {
    const auto result = static_cast<Result>(Meaning(Reals<Real>{*step, wires}));
    if constexpr (std::is_integral_v<Result>) {
      wires[step->result] = result;
    } else {
      wires[step->result] = std::bit_cast<BitsOf<Result>>(result);
    }
  };
  std::is_same_v<Real, double> ? keeping_denormals(compute) : compute();
  TRIVENI_NEXT_STEP(step, wires);
}

template <auto Meaning, typename OfFloat, typename OfDouble = OfFloat>
StepFunction from_real(unsigned bits, unsigned /*result_bits*/) {
  if (bits == 32) return real_step<Meaning, float, OfFloat>;
  return bits == 64 ? real_step<Meaning, double, OfDouble> : nullptr;
}

template <auto Meaning>
StepFunction real(unsigned bits, unsigned result_bits) {
  return bits == result_bits ? from_real<Meaning, float, double>(bits, result_bits) : nullptr;
}

template <auto Meaning>
StepFunction real_test(unsigned bits, unsigned result_bits) {
  return result_bits == 1 ? from_real<Meaning, bool>(bits, result_bits) : nullptr;
}

template <auto Meaning>
StepFunction real_to_int(unsigned bits, unsigned result_bits) {
  return result_bits == 32 ? from_real<Meaning, std::uint32_t>(bits, result_bits) : nullptr;
}

template <auto Meaning>
StepFunction to_real(unsigned /*bits*/, unsigned result_bits) {
  constexpr auto to_float = [](auto x) { return std::bit_cast<std::uint32_t>(static_cast<float>(Meaning(x))); };
  constexpr auto to_double = [](auto x) { return std::bit_cast<Word>(static_cast<double>(Meaning(x))); };
  if (result_bits == 32) return integer_step<to_float, 0>;
  return result_bits == 64 ? integer_step<to_double, 0> : nullptr;
}

StepFunction real_resizing(unsigned bits, unsigned result_bits) {
  constexpr auto same = [](auto x) { return x.a(); };
  if (result_bits == 16) return from_real<same, _Float16>(bits, result_bits);
  if (result_bits == 32) return bits == 16 ? real_step<same, _Float16, float> : from_real<same, float>(bits, 32);
  if (result_bits == 64) return bits == 16 ? real_step<same, _Float16, double> : from_real<same, double>(bits, 64);
  return nullptr;
}

// Division by zero gives all ones, and leaves the dividend.
Word signed_quotient(std::int64_t a, std::int64_t b) {
  if (b == 0) return ~Word{0};
  return b == -1 ? -static_cast<Word>(a) : a / b;
}

// Conversions saturate, and take NaN to 0.
Word unsigned_integer(double value, unsigned bits) {
  if (value >= 2 * static_cast<double>(Word{1} << (bits - 1))) return ~Word{0} >> (64 - bits);
  return value > 0 ? static_cast<Word>(value) : 0;
}

Word signed_integer(double value, unsigned bits) {
  const Word sign = Word{1} << (bits - 1);
  if (std::fabs(value) < static_cast<double>(sign)) return static_cast<std::int64_t>(value) & (2 * sign - 1);
  if (std::isnan(value)) return 0;
  return value < 0 ? sign : sign - 1;
}

#define ROW(name, description, arity, cost, form, ...)                                  \
  OperatorRow {                                                                         \
    name, description, arity, CostClass::cost, form<[](auto x) { return __VA_ARGS__; }> \
  }
// A function that OpenCL C and the C library both have.
#define UNARY(name, cost) ROW(#name, #name, 1, cost, real, std::name(x.wide_a()))
#define BINARY(name, cost) ROW(#name, #name, 2, cost, real, std::name(x.wide_a(), x.wide_b()))
#define OWN(name, arity, cost, ...) ROW(#name, #name, arity, cost, real, reals::name(__VA_ARGS__))

template <auto Meaning>
constexpr auto real_to_any = from_real<Meaning, Word>;

// The first rows are in the order of `enum Operator`. Maths functions have the names that OpenCL C gives them.
constexpr std::array operator_rows{
    ROW("add", "integer addition", 2, add, integer, x.cut(x.a + x.b)),
    ROW("subtract", "integer subtraction", 2, add, integer, x.cut(x.a - x.b)),
    ROW("multiply", "integer multiplication", 2, multiply, integer, x.cut(x.a* x.b)),
    ROW("shift_left", "shift", 2, shift, integer, x.cut(x.a << x.b % 64)),
    ROW("bit_and", "and", 2, logic, integer, x.a & x.b),
    ROW("bit_or", "or", 2, logic, integer, x.a | x.b),
    OperatorRow{"select", "selection", 3, CostClass::select, selection},
    ROW("zero_extend", "change of width", 1, wiring, resizing, x.resized(x.a)),
    ROW("sign_extend", "change of width", 1, wiring, resizing, x.resized(x.signed_a())),

    ROW("bit_xor", "exclusive or", 2, logic, integer, x.a ^ x.b),
    ROW("shift_right", "shift", 2, shift, integer, x.a >> x.b % 64),
    ROW("shift_right_signed", "shift", 2, shift, integer, x.cut(x.signed_a() >> x.b % 64)),
    ROW("equal", "integer comparison", 2, compare, comparison, x.a == x.b),
    ROW("not_equal", "integer comparison", 2, compare, comparison, x.a != x.b),
    ROW("less", "integer comparison", 2, compare, comparison, x.a < x.b),
    ROW("less_signed", "integer comparison", 2, compare, comparison, x.signed_a() < x.signed_b()),
    ROW("at_most", "integer comparison", 2, compare, comparison, x.a <= x.b),
    ROW("at_most_signed", "integer comparison", 2, compare, comparison, x.signed_a() <= x.signed_b()),
    ROW("minimum", "integer minimum", 2, compare, integer, std::min(x.a, x.b)),
    ROW("maximum", "integer maximum", 2, compare, integer, std::max(x.a, x.b)),
    ROW("minimum_signed", "integer minimum", 2, compare, integer, x.signed_a() < x.signed_b() ? x.a : x.b),
    ROW("maximum_signed", "integer maximum", 2, compare, integer, x.signed_a() < x.signed_b() ? x.b : x.a),
    ROW("multiply_high", "integer multiplication", 2, multiply, integer, Word(__uint128_t{x.a} * x.b >> x.bits())),
    ROW("multiply_high_signed", "integer multiplication", 2, multiply, integer,
        x.cut(__int128_t{x.signed_a()} * x.signed_b() >> x.bits())),
    ROW("divide", "integer division", 2, divide, integer, x.b == 0 ? x.cut(~Word{0}) : x.a / x.b),
    ROW("modulo", "integer remainder", 2, divide, integer, x.b == 0 ? x.a : x.a % x.b),
    ROW("divide_signed", "integer division", 2, divide, integer, x.cut(signed_quotient(x.signed_a(), x.signed_b()))),
    ROW("modulo_signed", "integer remainder", 2, divide, integer,
        x.cut(x.a - x.b * signed_quotient(x.signed_a(), x.signed_b()))),
    ROW("count_ones", "popcount", 1, count_bits, integer, std::popcount(x.a)),
    ROW("count_leading_zeros", "clz", 1, count_bits, integer, std::countl_zero(x.a) - x.spare()),
    ROW("count_trailing_zeros", "ctz", 1, count_bits, integer, std::min<Word>(std::countr_zero(x.a), x.bits())),

    ROW("float_add", "float addition", 2, float_add, real, x.a() + x.b()),
    ROW("float_subtract", "float subtraction", 2, float_add, real, x.a() - x.b()),
    ROW("float_multiply", "float multiplication", 2, float_multiply, real, x.a() * x.b()),
    ROW("float_divide", "float division", 2, float_divide, real, x.a() / x.b()),
    ROW("float_negate", "float negation", 1, wiring, real, -x.a()),
    ROW("float_equal", "float comparison", 2, float_compare, real_test, x.a() == x.b()),
    ROW("float_less", "float comparison", 2, float_compare, real_test, x.a() < x.b()),
    ROW("float_at_most", "float comparison", 2, float_compare, real_test, x.a() <= x.b()),
    ROW("float_less_or_greater", "float comparison", 2, float_compare, real_test, std::islessgreater(x.a(), x.b())),
    ROW("float_unordered", "float comparison", 2, float_compare, real_test, std::isunordered(x.a(), x.b())),
    ROW("from_unsigned", "conversion to float", 1, to_float, to_real, x.a),
    ROW("from_signed", "conversion to float", 1, to_float, to_real, x.signed_a()),
    ROW("to_unsigned", "conversion to integer", 1, from_float, real_to_any, unsigned_integer(x.a(), x.result_bits())),
    ROW("to_signed", "conversion to integer", 1, from_float, real_to_any, signed_integer(x.a(), x.result_bits())),
    OperatorRow{"float_resize", "change of precision", 1, CostClass::float_resize, real_resizing},

    ROW("fabs", "fabs", 1, wiring, real, std::fabs(x.a())),
    ROW("copysign", "copysign", 2, wiring, real, std::copysign(x.a(), x.b())),
    ROW("fma", "fused multiply-add", 3, float_fused, real, std::fma(x.a(), x.b(), x.c())),
    ROW("fmin", "float minimum", 2, float_compare, real, x.b() < x.a() || std::isnan(x.a()) ? x.b() : x.a()),
    ROW("fmax", "float maximum", 2, float_compare, real, x.b() > x.a() || std::isnan(x.a()) ? x.b() : x.a()),
    ROW("nextafter", "nextafter", 2, float_compare, real, std::nextafter(x.a(), x.b())),
    ROW("sqrt", "square root", 1, square_root, real, std::sqrt(x.a())),
    ROW("rsqrt", "reciprocal square root", 1, square_root, real, 1 / std::sqrt(x.wide_a())),
    ROW("floor", "floor", 1, float_round, real, std::floor(x.a())),
    ROW("ceil", "ceil", 1, float_round, real, std::ceil(x.a())),
    ROW("trunc", "trunc", 1, float_round, real, std::trunc(x.a())),
    ROW("rint", "rint", 1, float_round, real, std::rint(x.a())),
    ROW("round", "round", 1, float_round, real, std::round(x.a())),
    ROW("logb", "logb", 1, float_round, real, std::logb(x.a())),
    ROW("ldexp", "ldexp", 2, float_round, real, std::ldexp(x.a(), x.integer_b())),
    ROW("ilogb", "ilogb", 1, float_round, real_to_int, reals::ilogb(x.a())),
    ROW("frexp_fraction", "frexp", 1, float_round, real, reals::frexp(x.a()).value),
    ROW("frexp_exponent", "frexp", 1, float_round, real_to_int, reals::frexp(x.a()).integer),

    UNARY(exp, exponential),
    UNARY(exp2, exponential),
    UNARY(expm1, exponential),
    UNARY(log, exponential),
    UNARY(log2, exponential),
    UNARY(log10, exponential),
    UNARY(log1p, exponential),
    ROW("exp10", "exp10", 1, exponential, real, std::pow(10, x.wide_a())),

    UNARY(sin, trigonometric),
    UNARY(cos, trigonometric),
    UNARY(tan, trigonometric),
    UNARY(asin, trigonometric),
    UNARY(acos, trigonometric),
    UNARY(atan, trigonometric),
    UNARY(sinh, trigonometric),
    UNARY(cosh, trigonometric),
    UNARY(tanh, trigonometric),
    UNARY(asinh, trigonometric),
    UNARY(acosh, trigonometric),
    UNARY(atanh, trigonometric),
    BINARY(atan2, trigonometric),
    OWN(sinpi, 1, trigonometric, x.wide_a()),
    OWN(cospi, 1, trigonometric, x.wide_a()),
    OWN(tanpi, 1, trigonometric, x.wide_a()),
    ROW("asinpi", "asinpi", 1, trigonometric, real, reals::over_pi(std::asin(x.wide_a()))),
    ROW("acospi", "acospi", 1, trigonometric, real, reals::over_pi(std::acos(x.wide_a()))),
    ROW("atanpi", "atanpi", 1, trigonometric, real, reals::over_pi(std::atan(x.wide_a()))),
    ROW("atan2pi", "atan2pi", 2, trigonometric, real, reals::over_pi(std::atan2(x.wide_a(), x.wide_b()))),

    BINARY(pow, power),
    BINARY(hypot, power),
    BINARY(fmod, power),
    BINARY(remainder, power),
    UNARY(cbrt, power),
    UNARY(erf, power),
    UNARY(erfc, power),
    UNARY(tgamma, power),
    OWN(powr, 2, power, x.wide_a(), x.wide_b()),
    OWN(rootn, 2, power, x.wide_a(), x.integer_b()),
    ROW("pown", "pown", 2, power, real, std::pow(x.wide_a(), x.integer_b())),
    ROW("lgamma", "lgamma", 1, power, real, reals::lgamma(x.a()).value),
    ROW("lgamma_sign", "lgamma", 1, power, real_to_int, reals::lgamma(x.a()).integer),
    ROW("remquo_quotient", "remquo", 2, power, real_to_int, reals::low_quotient(x.a(), x.b())),
};

#undef ROW
#undef UNARY
#undef BINARY
#undef OWN

static_assert(operator_rows[static_cast<int>(Operator::sign_extend)].name == "sign_extend");

}  // namespace

const OperatorRow& row_of(Operator op) { return operator_rows[static_cast<std::size_t>(op)]; }

std::optional<Operator> find_operator(std::string_view name) {
  const auto* row = std::ranges::find(operator_rows, name, &OperatorRow::name);
  if (row == operator_rows.end()) return std::nullopt;
  return static_cast<Operator>(row - operator_rows.begin());
}

Step make_step(Operator op, unsigned first_operand_bits, unsigned result_bits) {
  Step step{.run = row_of(op).function_for(first_operand_bits, result_bits)};
  step.widths = {static_cast<std::uint8_t>(64 - first_operand_bits), static_cast<std::uint8_t>(64 - result_bits)};
  return step;
}

std::uint64_t evaluate(Operator op, unsigned first_operand_bits, unsigned result_bits, std::uint64_t a, std::uint64_t b,
                       std::uint64_t c) {
  std::array steps{make_step(op, first_operand_bits, result_bits),
                   Step{.run = [](const Step* last, Word*) { return last; }}};
  steps[0].b = 1;
  steps[0].c = 2;
  std::array wires{a, b, c};
  steps[0].run(steps.data(), wires.data());
  return wires[0];
}

}  // namespace triveni::fpga
