// Turns what a vector instruction means on one lane into a row of the table.
//
// The meaning is a lambda. Its parameters give the sources' types, in order: numbers, a bool for the lane's bit of a
// mask, and last a Lane or the Mode if it needs them. It returns a number, a bool for a mask, or both as Flagged.
#pragma once

#include <array>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>

#include "sim/isa/float_math.hpp"
#include "sim/isa/host.hpp"
#include "sim/isa/operands.hpp"

namespace triveni::gcn {

// Cycles for which an instruction holds its SIMD, on a part with fp64 at 1/16 of the fp32 rate.
enum Rate : u8 { full_rate = 4, quarter_rate = 16, eighth_rate = 32, sixteenth_rate = 64 };

// How far an instruction obeys the MODE register.
enum class Obeys : u8 { mode, all_but_input_flushing, rounding_only, nothing };

// Where a source's 64 values are: in the wavefront's registers if they can be used as they are, else in `staged`.
template <typename Value, HostLevel level>
struct Source {
  using Staging = std::array<VectorRegister, registers_of<Value>>;

  TRIVENI_LANE_CODE Source(const Instruction& instruction, unsigned source, const Wavefront& wavefront, Staging& staged)
      : registers(staged.data()) {
    if (instruction.sources[source] >= operand::v0) {
      registers = vector_source(instruction, source, wavefront);
    } else {
      const auto value = read_uniform<std::conditional_t<sizeof(Value) == 4, u32, u64>>(instruction, source, wavefront);
      for (unsigned index = 0; index < staged.size(); ++index) broadcast(staged[index], u64{value} >> index % 2 * 32);
    }
    const unsigned modifiers = instruction.modifiers >> source & (modifier::absolute | modifier::negate);
    if (modifiers != 0) [[unlikely]] {
      compiled<level, &change_sign>(staged.data(), registers, modifiers);
      registers = staged.data();
    }
  }

  TRIVENI_LANE_CODE static void change_sign(VectorRegister* to, const VectorRegister* from, unsigned modifiers) {
    constexpr u32 sign = std::is_same_v<Value, Half> ? 1U << 15 : 1U << 31;
    constexpr unsigned top = registers_of<Value> - 1;
    const u32 kept = (modifiers & modifier::absolute) != 0 ? ~sign : ~0U;
    const u32 flipped = (modifiers & modifier::negate) != 0 ? sign : 0;
    for (unsigned index = 0; index < top; ++index) to[index] = from[index];
    TRIVENI_EACH_LANE(lane) to[top][lane] = (from[top][lane] & kept) ^ flipped;
  }

  TRIVENI_LANE_CODE Value at(unsigned lane) const { return read_lane<Value>(registers, lane); }

  const VectorRegister* registers;
};

template <HostLevel level>
struct Source<bool, level> {
  using Staging = VectorRegister;

  TRIVENI_LANE_CODE Source(const Instruction& instruction, unsigned source, const Wavefront& wavefront, Staging& staged)
      : flags(&staged) {
    // There is no room to name a mask after three other sources.
    const LaneMask mask = source < 3 ? read_uniform<u64>(instruction, source, wavefront) : wavefront.vcc();
#pragma unroll
    for (unsigned quarter = 0; quarter < 4; ++quarter) {
      quarters(staged)[quarter] = __builtin_convertvector(from_mask(mask, quarter), Quarter<u32>);
    }
  }

  TRIVENI_LANE_CODE bool at(unsigned lane) const { return (*flags)[lane] >> 31 != 0; }

  const VectorRegister* flags;
};

template <HostLevel level>
struct Source<Lane, level> {
  struct Staging {};
  Source(const Instruction& /*instruction*/, unsigned /*source*/, const Wavefront& /*wavefront*/, Staging& /*staged*/) {
  }
  static Lane at(unsigned lane) { return {lane}; }
};

template <HostLevel level>
struct Source<Mode, level> {
  struct Staging {};
  Source(const Instruction& /*instruction*/, unsigned /*source*/, const Wavefront& wavefront, Staging& /*staged*/)
      : mode(wavefront.mode) {}
  Mode at(unsigned /*lane*/) const { return mode; }
  Mode mode;
};

// MODE has two bits of rounding and two of denormal handling for fp32, each followed by two for fp64 and fp16.
template <typename Value>
constexpr unsigned mode_shift = std::is_same_v<Value, double> || std::is_same_v<Value, Half> ? 2 : 0;

template <typename Value>
TRIVENI_LANE_CODE bool keeps_denormal_results(Mode mode) {
  return (mode.bits >> mode_shift<Value> & 0x20) != 0;
}

// Denormal inputs are treated as the format of the first source says, the rest as that of the result.
template <Obeys obeys, typename Result, typename First, typename... Others>
TRIVENI_LANE_CODE u32 float_control_for(Mode mode) {
  constexpr bool has_floats = std::is_floating_point_v<First> || std::is_floating_point_v<Result>;
  if constexpr (!has_floats || obeys == Obeys::nothing) return float_control::usual;
  if constexpr (obeys == Obeys::all_but_input_flushing) mode.bits |= 0x10 << mode_shift<First>;
  if (mode_shift<First> + mode_shift<Result> == 0 && (mode.bits & 0x33) == 0) [[likely]]
    return float_control::usual;
  u32 control = float_control::usual | float_control::rounding(mode.bits >> mode_shift<Result>);
  if constexpr (obeys != Obeys::rounding_only) {
    if ((mode.bits >> mode_shift<First> & 0x10) != 0) control &= ~float_control::flush_inputs;
    if (keeps_denormal_results<Result>(mode)) control &= ~float_control::flush_results;
  }
  return control;
}

// Scales and clamps staged results as the instruction asks, and writes them to the active lanes.
template <typename Value>
TRIVENI_LANE_CODE void write_result(const Instruction& instruction, Wavefront& wavefront, VectorRegister* staged) {
  if constexpr (std::is_floating_point_v<Value>) {
    const Mode mode = wavefront.mode;
    // The hardware ignores OMOD in IEEE mode, and when it keeps denormals.
    if ((instruction.modifiers & modifier::scale) != 0 && !mode.ieee() && !keeps_denormal_results<Value>(mode)) {
      const Value factor = std::array<Value, 4>{1, 2, 4, 0.5}[instruction.field(59, 2)];
      TRIVENI_EACH_LANE(lane) write_lane(staged, lane, read_lane<Value>(staged, lane) * factor);
    }
    if ((instruction.modifiers & modifier::clamp) != 0) {
      TRIVENI_EACH_LANE(lane) {
        const auto value = read_lane<Value>(staged, lane);
        const Value clamped = minimum<Value>(maximum<Value>(value, 0, mode), 1, mode);
        write_lane(staged, lane, std::isnan(value) && !mode.clamps_nan_to_zero() ? value : clamped);
      }
    }
  }
  copy_lanes<registers_of<Value>>(&wavefront.vectors[instruction.destination], staged, wavefront.exec());
}

// Lanes that are not active get a zero.
TRIVENI_LANE_CODE void write_mask(const Instruction& instruction, Wavefront& wavefront, const VectorRegister& flags) {
  LaneMask mask = 0;
#pragma unroll
  for (unsigned quarter = 0; quarter < 4; ++quarter) {
    mask |= to_mask(__builtin_convertvector(quarters(flags)[quarter], Quarter<i32>) < 0, quarter);
  }
  mask &= wavefront.exec();
  wavefront.set_scalar_pair(instruction.mask_destination, mask);
  if (instruction.has(flag::writes_exec)) wavefront.set_scalar_pair(operand::exec, mask);
}

template <typename Value>
TRIVENI_LANE_CODE Flagged<Value> as_flagged(Flagged<Value> result) {
  return result;
}
template <typename Value>
TRIVENI_LANE_CODE Flagged<Value> as_flagged(Value value) {
  return {value, false};
}
TRIVENI_LANE_CODE Flagged<u32> as_flagged(bool flag) { return {0, flag}; }

template <typename Meaning, Obeys obeys, typename = SignatureOf<Meaning>>
struct VectorJob;

template <typename Meaning, Obeys obeys, typename Result, typename... Parameters>
struct VectorJob<Meaning, obeys, Signature<Result, Parameters...>> {
  using Value = decltype(as_flagged(Result{}).value);
  static constexpr bool gives_value = !std::is_same_v<Result, bool>;

  template <HostLevel level>
  TRIVENI_LANE_CODE static void run(const Instruction& instruction, Wavefront& wavefront) {
    const FloatControlScope scope(float_control_for<obeys, Value, Parameters...>(wavefront.mode));
    read_sources<level>(instruction, wavefront);
  }

  // Each turn adds one source, whose staging stays on the stack until the lanes have run.
  template <HostLevel level, typename... Sources>
  TRIVENI_LANE_CODE static void read_sources(const Instruction& instruction, Wavefront& wavefront, Sources... sources) {
    if constexpr (sizeof...(Sources) == sizeof...(Parameters)) {
      run_lanes<level>(instruction, wavefront, sources...);
    } else {
      using Next = Source<std::tuple_element_t<sizeof...(Sources), std::tuple<Parameters...>>, level>;
      typename Next::Staging staged;
      read_sources<level>(instruction, wavefront, sources..., Next(instruction, sizeof...(Sources), wavefront, staged));
    }
  }

  template <HostLevel level, typename... Sources>
  TRIVENI_LANE_CODE static void run_lanes(const Instruction& instruction, Wavefront& wavefront, Sources... sources) {
    std::array<VectorRegister, registers_of<Value>> staged;
    VectorRegister flags;
    const bool direct = wavefront.exec() == all_lanes && instruction.modifiers < modifier::clamp;
    VectorRegister* const results = direct ? wavefront.vectors.data() + instruction.destination : staged.data();
    TRIVENI_EACH_LANE(lane) {
      Flagged<Value> result;
      [[clang::always_inline]] result = as_flagged(Meaning{}(sources.at(lane)...));
      if constexpr (std::is_floating_point_v<Value>) result.value = with_plain_nan(result.value);
      if constexpr (gives_value) write_lane(results, lane, result.value);
      if constexpr (gives_flag<Result>) flags[lane] = result.flag ? ~0U : 0;
    }
    if (gives_value && !direct) compiled<level, &write_result<Value>>(instruction, wavefront, staged.data());
    if constexpr (gives_flag<Result>) write_mask(instruction, wavefront, flags);
  }

  static void describe(Opcode& row) {
    // The fourth is for an implicit parameter.
    constexpr std::array<OperandType, 4> types{std::is_same_v<Parameters, bool> ? OperandType{2, OperandType::mask}
                                                                                : type_of<Parameters>...};
    row.with_operands(type_of<Result>, {types[0], types[1], types[2]});
    row.with_traits(gives_flag<Result> ? trait::writes_mask : 0);
    row.handlers = at_each_level<VectorJob>;
  }
};

// Adds the rows of one vector encoding. Those of VOP1, VOP2 and VOPC serve the VOP3 forms too.
template <Encoding encoding, Obeys obeys = Obeys::mode>
struct VectorRows {
  OpcodeTable& table;

  template <typename Meaning>
  Opcode& operator()(unsigned number, std::string name, Rate rate, Meaning /*meaning*/) const {
    Opcode& row = table.add(encoding, number, std::move(name), Unit::vector_alu, rate);
    VectorJob<Meaning, obeys>::describe(row);
    return row;
  }
};

}  // namespace triveni::gcn
