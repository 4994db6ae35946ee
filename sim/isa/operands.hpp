// How instructions read and write registers.
#pragma once

#include <bit>
#include <cstring>
#include <type_traits>

#include "sim/isa/host.hpp"
#include "sim/isa/opcode.hpp"

namespace triveni::gcn {

// The value of a source that is the same for all lanes: u32 or u64.
template <typename Bits>
TRIVENI_LANE_CODE Bits read_uniform(const Instruction& instruction, unsigned source, const Wavefront& wavefront) {
  const unsigned number = instruction.sources[source];
  if (number - operand::vccz <= operand::scc - operand::vccz) [[unlikely]] {
    if (number == operand::scc) return wavefront.scc ? 1 : 0;
    return (number == operand::vccz ? wavefront.vcc() : wavefront.exec()) == 0 ? 1 : 0;
  }
  const void* place = &instruction.constants[source];
  if (number < operand::scalar_file_size) place = &wavefront.scalars[number];
  Bits value;
  std::memcpy(&value, place, sizeof value);
  return value;
}

// The registers of a source that can only be a vector.
TRIVENI_LANE_CODE const VectorRegister* vector_source(const Instruction& instruction, unsigned source,
                                                      const Wavefront& wavefront) {
  return &wavefront.vectors[instruction.sources[source] - operand::v0];
}

// One lane's value in consecutive registers.
template <typename Value>
TRIVENI_LANE_CODE Value read_lane(const VectorRegister* registers, unsigned lane) {
  if constexpr (sizeof(Value) < 4) {
    return static_cast<Value>(registers[0][lane]);
  } else if constexpr (sizeof(Value) == 4) {
    return std::bit_cast<Value>(registers[0][lane]);
  } else if constexpr (sizeof(Value) == 8) {
    return std::bit_cast<Value>(u64{registers[1][lane]} << 32 | registers[0][lane]);
  } else {
    Value dwords;
    for (unsigned index = 0; index < dwords.size(); ++index) dwords[index] = registers[index][lane];
    return dwords;
  }
}

template <typename Value>
TRIVENI_LANE_CODE void write_lane(VectorRegister* registers, unsigned lane, Value value) {
  if constexpr (sizeof(Value) < 4) {
    registers[0][lane] = static_cast<u32>(i32{value});
  } else if constexpr (sizeof(Value) == 4) {
    registers[0][lane] = std::bit_cast<u32>(value);
  } else if constexpr (sizeof(Value) == 8) {
    registers[0][lane] = static_cast<u32>(std::bit_cast<u64>(value));
    registers[1][lane] = static_cast<u32>(std::bit_cast<u64>(value) >> 32);
  } else {
    for (unsigned index = 0; index < value.size(); ++index) registers[index][lane] = value[index];
  }
}

TRIVENI_LANE_CODE void broadcast(VectorRegister& to, u32 value) {
#pragma unroll
  for (unsigned quarter = 0; quarter < 4; ++quarter) quarters(to)[quarter] = value;
}

// Copies some lanes of `count` registers.
template <unsigned count>
TRIVENI_LANE_CODE void copy_lanes(VectorRegister* to, const VectorRegister* from, LaneMask lanes) {
#pragma unroll
  for (unsigned quarter = 0; quarter < 4; ++quarter) {
    const Quarter<i32> chosen = from_mask(lanes, quarter);
#pragma unroll
    for (unsigned index = 0; index < count; ++index) {
      Quarter<u32>& part = quarters(to[index])[quarter];
      part = chosen ? quarters(from[index])[quarter] : part;
    }
  }
}

// In memory a lane's dwords lie together. These two turn all 64 values from one order into the other.
template <typename Value>
TRIVENI_LANE_CODE void registers_to_memory(std::byte* memory, const VectorRegister* registers) {
  using Piece = std::conditional_t<(sizeof(Value) < 4), Value, u32>;
  TRIVENI_EACH_LANE(lane) {
#pragma unroll
    for (std::size_t index = 0; index < registers_of<Value>; ++index) {
      reinterpret_cast<Piece*>(memory)[std::size_t{lane} * registers_of<Value> + index] =
          read_lane<Piece>(registers + index, lane);
    }
  }
}

template <typename Value>
TRIVENI_LANE_CODE void memory_to_registers(VectorRegister* registers, const std::byte* memory, LaneMask lanes) {
  using Piece = std::conditional_t<(sizeof(Value) < 4), Value, u32>;
  std::array<VectorRegister, registers_of<Value>> staged;
  VectorRegister* const to = lanes == all_lanes ? registers : staged.data();
  TRIVENI_EACH_LANE(lane) {
#pragma unroll
    for (std::size_t index = 0; index < registers_of<Value>; ++index) {
      write_lane(to + index, lane,
                 reinterpret_cast<const Piece*>(memory)[std::size_t{lane} * registers_of<Value> + index]);
    }
  }
  if (lanes != all_lanes) copy_lanes<registers_of<Value>>(registers, staged.data(), lanes);
}

// The lanes of a mask, lowest first, for a range-based loop.
class LanesOf {
public:
  explicit LanesOf(LaneMask mask) : rest_(mask) {}
  LanesOf begin() const { return *this; }
  static LanesOf end() { return LanesOf(0); }
  unsigned operator*() const { return std::countr_zero(rest_); }
  void operator++() { rest_ &= rest_ - 1; }
  bool operator==(const LanesOf&) const = default;

private:
  LaneMask rest_;
};

// What the parameters and the result of a row's meaning are.
template <typename Result, typename... Parameters>
struct Signature {};
template <typename Meaning, typename Result, typename... Parameters>
Signature<Result, Parameters...> signature_of_call(Result (Meaning::*)(Parameters...) const);
template <typename Meaning>
using SignatureOf = decltype(signature_of_call(&Meaning::operator()));

template <typename Result>
constexpr bool gives_flag = std::is_same_v<Result, bool>;
template <typename Value>
constexpr bool gives_flag<Flagged<Value>> = true;

}  // namespace triveni::gcn
