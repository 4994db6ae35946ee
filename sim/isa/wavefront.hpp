// The architectural state of one wavefront.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

namespace triveni::gcn {

constexpr unsigned wavefront_size = 64;

// Bit i stands for lane i.
using LaneMask = std::uint64_t;
constexpr LaneMask all_lanes = ~LaneMask{0};

struct alignas(64) VectorRegister : std::array<std::uint32_t, wavefront_size> {};

// Operand numbers. Those below `scalar_file_size` are places in the scalar file.
namespace operand {
constexpr unsigned flat_scratch = 104;
constexpr unsigned vcc = 106;
constexpr unsigned m0 = 124;
constexpr unsigned exec = 126;
constexpr unsigned scalar_file_size = 128;
constexpr unsigned zero = 128;  // then 1 to 64, then -1 to -16
constexpr unsigned last_integer = 208;
constexpr unsigned first_float = 240;  // 0.5, -0.5, 1, -1, 2, -2, 4, -4
constexpr unsigned last_float = 247;
constexpr unsigned vccz = 251;
constexpr unsigned execz = 252;
constexpr unsigned scc = 253;
constexpr unsigned lds_direct = 254;
constexpr unsigned literal = 255;
constexpr unsigned v0 = 256;
}  // namespace operand

// The MODE register.
struct Mode {
  std::uint32_t bits = 0x3c0;  // as kernels usually start: round to nearest, flush fp32 denormals only, IEEE

  bool clamps_nan_to_zero() const { return (bits >> 8 & 1) != 0; }
  bool ieee() const { return (bits >> 9 & 1) != 0; }
};

struct Wavefront {
  std::uint64_t pc = 0;
  std::span<VectorRegister> vectors;  // owned by the compute unit
  std::span<std::byte> lds;           // the work-group's share, owned by the compute unit
  Mode mode;
  bool scc = false;
  std::uint32_t hardware_id = 0;   // what s_getreg_b32 reads as HW_REG_HW_ID
  std::uint64_t scratch_base = 0;  // the address of this wavefront's own scratch memory
  std::array<std::uint32_t, operand::scalar_file_size> scalars{};

  std::uint64_t scalar_pair(unsigned first) const {
    std::uint64_t value = 0;
    std::memcpy(&value, &scalars[first], sizeof value);
    return value;
  }
  void set_scalar_pair(unsigned first, std::uint64_t value) { std::memcpy(&scalars[first], &value, sizeof value); }
  LaneMask exec() const { return scalar_pair(operand::exec); }
  LaneMask vcc() const { return scalar_pair(operand::vcc); }
};

}  // namespace triveni::gcn
