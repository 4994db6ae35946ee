// One row of the instruction table. The decoder, the disassembler, the executor and the timing all follow from it.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <string>
#include <type_traits>
#include <vector>

#include "sim/isa/instruction.hpp"

namespace triveni::gcn {

// Spelt as in the names of instructions.
using u8 = std::uint8_t;
using i8 = std::int8_t;
using u16 = std::uint16_t;
using i16 = std::int16_t;
using u32 = std::uint32_t;
using i32 = std::int32_t;
using u64 = std::uint64_t;
using i64 = std::int64_t;
template <unsigned count>
using Dwords = std::array<u32, count>;

// An fp16 number in the low half of a register.
struct Half {
  u32 bits;
};

// A result with a bit beside it: SCC for a scalar instruction, the lane's bit of a mask for a vector one.
template <typename Value>
struct Flagged {
  Value value;
  bool flag;
};

// Of a parameter that receives the number of the lane.
struct Lane {
  u32 index;
};

enum class Encoding : u8 {
  sop2,
  sopk,
  sop1,
  sopc,
  sopp,
  smrd,
  vop2,
  vop1,
  vopc,
  vop3,
  ds,
  flat,
  mubuf,
  mtbuf,
  mimg,
  vintrp,
  exp
};
constexpr unsigned encoding_count = 17;

// What the decoder must know of an operand.
struct OperandType {
  enum Kind : u8 { bits, signed_integer, floating, half, mask };
  u8 registers = 0;  // none if the operand is absent
  Kind kind = bits;

  explicit operator bool() const { return registers != 0; }
};

template <typename Value>
constexpr unsigned registers_of = (sizeof(Value) + 3) / 4;

template <typename Value>
constexpr OperandType type_of{registers_of<Value>, std::is_floating_point_v<Value> ? OperandType::floating
                                                   : std::is_signed_v<Value>       ? OperandType::signed_integer
                                                                                   : OperandType::bits};
template <>
inline constexpr OperandType type_of<Half>{1, OperandType::half};
template <typename Value>
constexpr OperandType type_of<Flagged<Value>> = type_of<Value>;
// These take no operand of their own.
template <>
inline constexpr OperandType type_of<bool>{};
template <>
inline constexpr OperandType type_of<Lane>{};
template <>
inline constexpr OperandType type_of<Mode>{};

// Bits of Opcode::traits: how an instruction departs from the others of its encoding.
namespace trait {
constexpr u32 accumulates = 1 << 0;      // its last source is its destination
constexpr u32 writes_mask = 1 << 1;      // a comparison or a carry
constexpr u32 scalar_result = 1 << 2;    // of a vector instruction
constexpr u32 short_form_only = 1 << 3;  // has no VOP3 form
constexpr u32 literal_second = 1 << 4;   // that source is always a literal
constexpr u32 literal_third = 1 << 5;
constexpr u32 names_register = 1 << 6;   // its immediate is hwreg(...)
constexpr u32 relative_target = 1 << 7;  // its immediate is a distance in dwords
constexpr u32 no_immediate = 1 << 8;
constexpr u32 two_addresses = 1 << 9;  // DS: each with its own offset
constexpr u32 strides_64 = 1 << 10;    // DS: whose unit is 64 values
constexpr u32 atomic = 1 << 11;
constexpr u32 samples = 1 << 12;     // MIMG: takes a sampler
constexpr u32 gathers = 1 << 13;     // MIMG: always returns four values
constexpr u32 names_lane = 1 << 14;  // its second source is a scalar that picks a lane
}  // namespace trait

// Bits of Instruction::modifiers. The first two are shifted left by the number of the source.
namespace modifier {
constexpr u8 absolute = 1;
constexpr u8 negate = 8;
constexpr u8 clamp = 64;
constexpr u8 scale = 128;  // by the OMOD field
}  // namespace modifier

template <typename Function>
using AtEachLevel = std::array<Function, 3>;  // indexed by HostLevel

// Changes `cell` by the value at `staged` and perhaps one at `second`, leaves the old value at `staged`, and returns
// whether it differs from the new one.
using AtomicFunction = bool (*)(std::byte* cell, std::byte* staged, const std::byte* second);

// The handler of what the simulator does not run.
[[noreturn]] void refuse(const Instruction& instruction, Wavefront& wavefront);
void do_nothing(const Instruction& instruction, Wavefront& wavefront);

struct Opcode {
  std::string name;
  Encoding encoding;
  unsigned number;
  Unit unit;
  u8 cycles = 4;
  u8 float_operations = 0;  // in each lane
  OperandType result;
  std::array<OperandType, 3> sources{};
  Control control = Control::none;
  u8 flags = 0;
  u32 traits = 0;
  u8 bytes = 0;  // of memory that a lane touches at one address
  AtEachLevel<Handler> handlers{refuse, refuse, refuse};
  AtEachLevel<AccessHandler> access_handlers{};
  AtomicFunction atomic = nullptr;

  bool is(u32 any_trait) const { return (traits & any_trait) != 0; }
  unsigned source_count() const { return sources[2] ? 3 : sources[1] ? 2 : sources[0] ? 1 : 0; }

  Opcode& with_traits(u32 more) {
    traits |= more;
    return *this;
  }
  Opcode& with_flags(u8 more) {
    flags |= more;
    return *this;
  }
  Opcode& with_operands(OperandType result_type, std::array<OperandType, 3> source_types = {}) {
    result = result_type;
    sources = source_types;
    return *this;
  }
  Opcode& run_by(Handler handler) {
    handlers.fill(handler);
    return *this;
  }
  // For what is the compute unit's own business.
  Opcode& asks_for(Control action) {
    control = action;
    return run_by(do_nothing);
  }
};

class OpcodeTable {
public:
  static const OpcodeTable& instance();

  // Unless the new row is given a handler, its instruction is refused.
  Opcode& add(Encoding encoding, unsigned number, std::string name, Unit unit, unsigned cycles = 4);
  const Opcode* find(Encoding encoding, unsigned number) const;  // null if there is none

private:
  OpcodeTable();

  std::deque<Opcode> rows_;
  std::array<std::vector<const Opcode*>, encoding_count> by_number_;
};

// Each is in the table_*.cpp of its name.
void add_scalar_alu(OpcodeTable& table);
void add_scalar_control(OpcodeTable& table);
void add_scalar_memory(OpcodeTable& table);
void add_vector_integer(OpcodeTable& table);
void add_vector_float(OpcodeTable& table);
void add_vector_compare(OpcodeTable& table);
void add_vector_memory(OpcodeTable& table);
void add_local_memory(OpcodeTable& table);
void add_graphics(OpcodeTable& table);

}  // namespace triveni::gcn
