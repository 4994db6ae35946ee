// All that is particular to the host processor: its vector instructions and its floating-point control register.
#pragma once

#include <xmmintrin.h>

#include <atomic>
#include <bit>
#include <cstring>

#include "sim/isa/decoder.hpp"
#include "sim/isa/opcode.hpp"

// Marks code that is compiled anew inside its caller, with the vector instructions that the caller may use.
#define TRIVENI_LANE_CODE [[gnu::always_inline]] inline

// A loop whose turns do not depend on each other, to be run with vector instructions.
#define TRIVENI_EACH_LANE(lane)                                                                   \
  _Pragma("clang loop vectorize(assume_safety) vectorize_width(16) interleave_count(1)") for (    \
      unsigned lane = 0; (lane) < wavefront_size; ++(lane)) /* NOLINT(bugprone-macro-parentheses) \
                                                             */

namespace triveni::gcn {

template <HostLevel level, auto body>
struct Compiled;

template <typename Result, typename... Parameters, Result (*body)(Parameters...)>
struct Compiled<HostLevel::baseline, body> {
  [[gnu::noinline]] static Result call(Parameters... arguments) { return body(arguments...); }
};

template <typename Result, typename... Parameters, Result (*body)(Parameters...)>
struct Compiled<HostLevel::avx2, body> {
  [[gnu::noinline, gnu::target("avx2,fma,bmi,bmi2")]] static Result call(Parameters... arguments) {
    return body(arguments...);
  }
};

template <typename Result, typename... Parameters, Result (*body)(Parameters...)>
struct Compiled<HostLevel::avx512, body> {
  [[gnu::noinline, gnu::target("avx512f,avx512bw,avx512cd,avx512dq,avx512vl,fma,bmi,bmi2")]] static Result call(
      Parameters... arguments) {
    return body(arguments...);
  }
};

// A copy of the TRIVENI_LANE_CODE function `body` for one level.
template <HostLevel level, auto body>
constexpr auto compiled = &Compiled<level, body>::call;

// The three copies of Job::run<level>.
template <typename Job>
constexpr std::array at_each_level{compiled<HostLevel::baseline, &Job::template run<HostLevel::baseline>>,
                                   compiled<HostLevel::avx2, &Job::template run<HostLevel::avx2>>,
                                   compiled<HostLevel::avx512, &Job::template run<HostLevel::avx512>>};

// A quarter of a wavefront as one value, for work across lanes that a loop cannot express.
constexpr unsigned quarter_size = 16;
template <typename Value>
using Quarter = Value __attribute__((ext_vector_type(quarter_size)));

TRIVENI_LANE_CODE Quarter<u32>* quarters(VectorRegister& lanes) { return reinterpret_cast<Quarter<u32>*>(&lanes); }
TRIVENI_LANE_CODE const Quarter<u32>* quarters(const VectorRegister& lanes) {
  return reinterpret_cast<const Quarter<u32>*>(&lanes);
}

// The outcome of comparing quarters, as that quarter's bits of a mask.
template <typename Outcome>
TRIVENI_LANE_CODE LaneMask to_mask(const Outcome& outcome, unsigned quarter) {
  return LaneMask{std::bit_cast<u16>(__builtin_convertvector(outcome, Quarter<bool>))} << quarter * quarter_size;
}

// The reverse: all ones in the lanes of the mask.
TRIVENI_LANE_CODE Quarter<i32> from_mask(LaneMask mask, unsigned quarter) {
  const Quarter<u32> bits = {1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768};
  return (bits & static_cast<u32>(mask >> quarter * quarter_size)) != 0;
}

// The lanes whose value is that of the lane before, or `step` more. Lane 0 is neither.
struct Neighbours {
  LaneMask follows = 0;
  LaneMask repeats = 0;
};

template <typename Value>
TRIVENI_LANE_CODE Neighbours find_neighbours(const std::array<Value, wavefront_size>& values, Value step,
                                             LaneMask lanes) {
  Neighbours found;
  Quarter<Value> earlier = 0;
#pragma unroll
  for (unsigned quarter = 0; quarter < 4; ++quarter) {
    Quarter<Value> these;
    std::memcpy(&these, &values[quarter * quarter_size], sizeof these);
    const Quarter<Value> before =
        __builtin_shufflevector(earlier, these, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30);
    found.follows |= to_mask(these == before + step, quarter);
    found.repeats |= to_mask(these == before, quarter);
    earlier = these;
  }
  const LaneMask pairs = lanes & lanes << 1;
  return {found.follows & pairs, found.repeats & pairs};
}

// The values of MXCSR. Exceptions are masked, and their flags are kept set so that arithmetic never changes them.
namespace float_control {
constexpr u32 quiet = 0x1fbf;
constexpr u32 flush_inputs = 0x40;
constexpr u32 flush_results = 0x8000;
constexpr u32 usual = quiet | flush_inputs | flush_results;  // what FloatEnvironment sets: fp32's default

// For one of the GPU's rounding modes: to nearest, up, down, to zero.
constexpr u32 rounding(u32 mode) { return ((mode & 1) << 1 | (mode >> 1 & 1)) << 13; }
}  // namespace float_control

// Departs from the usual control for one instruction.
class FloatControlScope {
public:
  [[gnu::always_inline]] explicit FloatControlScope(u32 control) : changed_(control != float_control::usual) {
    if (changed_) set(control);
  }
  FloatControlScope(const FloatControlScope&) = delete;
  FloatControlScope& operator=(const FloatControlScope&) = delete;
  [[gnu::always_inline]] ~FloatControlScope() {
    if (changed_) set(float_control::usual);
  }

private:
  // The fences keep the loads of operands and the stores of results, and so the arithmetic, on their side.
  [[gnu::always_inline]] static void set(u32 control) {
    std::atomic_signal_fence(std::memory_order_seq_cst);
    _mm_setcsr(control);
    std::atomic_signal_fence(std::memory_order_seq_cst);
  }

  bool changed_;
};

}  // namespace triveni::gcn
