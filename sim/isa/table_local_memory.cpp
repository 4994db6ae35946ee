// DS instructions. The sources are the address and up to two values.
#include <fmt/core.h>

#include <array>
#include <cstring>
#include <string>

#include "sim/isa/atomics.hpp"
#include "sim/isa/local_addresses.hpp"

namespace triveni::gcn {
namespace {

constexpr LaneMask whole_quarter = 0xffff;

// Whether every lane of a quarter after its first is in `mask`.
TRIVENI_LANE_CODE bool covers_quarter(LaneMask mask, unsigned first_lane) {
  return ((mask >> first_lane | 1) & whole_quarter) == whole_quarter;
}

template <typename Value>
struct alignas(64) LaneValues : std::array<Value, wavefront_size> {
  std::byte* bytes() { return reinterpret_cast<std::byte*>(this->data()); }
};

// Tiles are mostly read along a row or one value for a whole row, so each quarter is checked for both.
template <typename Value>
TRIVENI_LANE_CODE void read_local(LaneValues<Value>& values, const Instruction& instruction, const Wavefront& wavefront,
                                  unsigned which) {
  const LocalAddresses addresses(instruction, wavefront, sizeof(Value), which);
  const Neighbours neighbours = find_neighbours<u32>(addresses.at, sizeof(Value), addresses.lanes);
  const std::byte* const lds = wavefront.lds.data();
  for (unsigned first = 0; first < wavefront_size; first += quarter_size) {
    if (covers_quarter(neighbours.follows, first)) {
      std::memcpy(&values[first], lds + addresses.at[first], quarter_size * sizeof(Value));
    } else if (covers_quarter(neighbours.repeats, first)) {
      Value value;
      std::memcpy(&value, lds + addresses.at[first], sizeof value);
      std::fill_n(&values[first], quarter_size, value);
    } else if ((addresses.lanes >> first & whole_quarter) != 0) {
#pragma unroll
      for (unsigned index = 0; index < quarter_size; ++index) {
        std::memcpy(&values[first + index], lds + addresses.at[first + index], sizeof(Value));
      }
    }
  }
  for (const unsigned lane : LanesOf(wavefront.exec() & ~addresses.lanes)) values[lane] = {};
}

template <typename Value>
TRIVENI_LANE_CODE void write_local(const Instruction& instruction, const Wavefront& wavefront, unsigned which) {
  const LocalAddresses addresses(instruction, wavefront, sizeof(Value), which);
  const LaneMask follows = find_neighbours<u32>(addresses.at, sizeof(Value), addresses.lanes).follows;
  LaneValues<Value> values;
  registers_to_memory<Value>(values.bytes(), vector_source(instruction, 1 + which, wavefront));
  std::byte* const lds = wavefront.lds.data();
  for (unsigned first = 0; first < wavefront_size; first += quarter_size) {
    if (covers_quarter(follows, first)) {
      std::memcpy(lds + addresses.at[first], &values[first], quarter_size * sizeof(Value));
      continue;
    }
    for (const unsigned lane : LanesOf(addresses.lanes & whole_quarter << first)) {
      std::memcpy(lds + addresses.at[lane], &values[lane], sizeof(Value));
    }
  }
}

// Reads `reads` values, and then writes `writes`. No register changes before both, as it may hold the address.
template <typename Value, unsigned reads, unsigned writes>
struct LocalTransfer {
  template <HostLevel>
  TRIVENI_LANE_CODE static void run(const Instruction& instruction, Wavefront& wavefront) {
    std::array<LaneValues<Value>, reads> values;
    for (unsigned which = 0; which < reads; ++which) read_local<Value>(values[which], instruction, wavefront, which);
    for (unsigned which = 0; which < writes; ++which) write_local<Value>(instruction, wavefront, which);
    for (unsigned which = 0; which < reads; ++which) {
      memory_to_registers<Value>(&wavefront.vectors[instruction.destination + which * registers_of<Value>],
                                 values[which].bytes(), wavefront.exec());
    }
  }
};

template <typename Bits, typename Operation>
void local_atomic(const Instruction& instruction, Wavefront& wavefront) {
  const Opcode& opcode = *instruction.opcode;
  const LocalAddresses addresses(instruction, wavefront, sizeof(Bits), 0);
  const VectorRegister* first = vector_source(instruction, 1, wavefront);
  const VectorRegister* second = opcode.sources[2] ? vector_source(instruction, 2, wavefront) : first;
  std::array<VectorRegister, registers_of<Bits>> old_values{};
  std::byte* const lds = wavefront.lds.data();
  for (const unsigned lane : LanesOf(addresses.lanes)) {
    Bits old;
    std::memcpy(&old, lds + addresses.at[lane], sizeof old);
    const Bits changed = Operation{}(old, read_lane<Bits>(first, lane), read_lane<Bits>(second, lane));
    std::memcpy(lds + addresses.at[lane], &changed, sizeof changed);
    write_lane(old_values.data(), lane, old);
  }
  if (opcode.result)
    copy_lanes<registers_of<Bits>>(&wavefront.vectors[instruction.destination], old_values.data(), wavefront.exec());
}

// The "src2" forms take their operand from a second place in the LDS, a signed 15-bit number of dwords away. That
// distance is in the offset or, if the offset's top bit is set, at the top of the address.
template <typename Bits>
void atomic_between_cells(const Instruction& instruction, Wavefront& wavefront) {
  const bool in_address = instruction.field(15, 1) != 0;
  for (const unsigned lane : LanesOf(wavefront.exec())) {
    const u32 address = (*vector_source(instruction, 0, wavefront))[lane];
    const i32 dwords = static_cast<i32>(in_address ? address : instruction.field(0, 15) << 17) >> 17;
    const u32 cell = (in_address ? address & 0x1ffff : address) & -sizeof(Bits);
    const u32 other = (cell + 4 * dwords) & -sizeof(Bits);
    if (u64{std::max(cell, other)} + sizeof(Bits) > lds_limit(wavefront)) continue;
    std::array<std::byte, sizeof(Bits)> value;
    std::memcpy(value.data(), &wavefront.lds[other], sizeof value);
    instruction.opcode->atomic(&wavefront.lds[cell], value.data(), value.data());
  }
}

// Moves one counter by the number of active lanes, and gives them all its old value.
template <int direction>
void count_lanes(const Instruction& instruction, Wavefront& wavefront) {
  const u64 address = ((wavefront.scalars[operand::m0] & 0xffff) + instruction.constants[0]) & ~u64{3};
  u32 old = 0;
  if (address + sizeof old <= wavefront.lds.size()) {
    std::memcpy(&old, &wavefront.lds[address], sizeof old);
    const u32 changed = old + direction * std::popcount(wavefront.exec());
    std::memcpy(&wavefront.lds[address], &changed, sizeof changed);
  }
  for (const unsigned lane : LanesOf(wavefront.exec())) wavefront.vectors[instruction.destination][lane] = old;
}

// The offset says which lane each lane reads: one of its four by a table, or one of its 32 by and, or and xor.
void swizzle_lanes(const Instruction& instruction, Wavefront& wavefront) {
  const VectorRegister values = *vector_source(instruction, 0, wavefront);
  for (const unsigned lane : LanesOf(wavefront.exec())) {
    const unsigned from =
        instruction.field(15, 1) != 0
            ? (lane & ~3U) | instruction.field(lane % 4 * 2, 2)
            : ((lane & (32 | instruction.field(0, 5))) | instruction.field(5, 5)) ^ instruction.field(10, 5);
    wavefront.vectors[instruction.destination][lane] = (wavefront.exec() >> from & 1) != 0 ? values[from] : 0;
  }
}

// An instruction takes four cycles for each register that it sends to the LDS or, if they are more, gets back.
Opcode& local_row(OpcodeTable& table, unsigned number, const std::string& name, OperandType result,
                  std::array<OperandType, 3> sources) {
  const unsigned sent = sources[0].registers + sources[1].registers + sources[2].registers;
  const unsigned cycles = 4 * std::max({sent, unsigned{result.registers}, 1U});
  return table.add(Encoding::ds, number, name, Unit::local_memory, cycles).with_operands(result, sources);
}

constexpr OperandType local_address = type_of<u32>;

template <typename Value, unsigned reads, unsigned writes>
Opcode& add_transfer(OpcodeTable& table, unsigned number, const std::string& name) {
  Opcode& row = local_row(
      table, number, name, {reads * registers_of<Value>},
      {local_address, writes > 0 ? type_of<Value> : OperandType{}, writes > 1 ? type_of<Value> : OperandType{}});
  row.bytes = sizeof(Value);
  row.handlers = at_each_level<LocalTransfer<Value, reads, writes>>;
  return row.with_traits(reads == 2 || writes == 2 ? trait::two_addresses : 0);
}

// The form that returns the old value is 32 opcodes on, the "src2" form 128, and all those for 64 bits 64 more.
template <typename Bits>
struct LocalAtomicRows {
  enum Forms : u8 { plain = 1, returning = 2, between_cells = 4, all = 7, two_values = 8 };
  static constexpr unsigned wide = sizeof(Bits) == 8 ? 64 : 0;
  OpcodeTable& table;

  template <typename Operation>
  void operator()(unsigned number, const char* stem, char type, unsigned forms, Operation /*operation*/) const {
    add(number + wide, stem, type, forms, local_atomic<Bits, Operation>, atomic::apply<Bits, Operation>);
  }

  void add(unsigned number, const char* stem, char type, unsigned forms, Handler handler,
           AtomicFunction function) const {
    const auto name = [&](const char* form) { return fmt::format("ds_{}{}_{}{}", stem, form, type, 8 * sizeof(Bits)); };
    const auto with_values = [&](unsigned opcode, const char* form, OperandType result) {
      const OperandType second = (forms & two_values) != 0 ? type_of<Bits> : OperandType{};
      Opcode& row = local_row(table, opcode, name(form), result, {local_address, type_of<Bits>, second});
      row.with_traits(trait::atomic).run_by(handler).bytes = sizeof(Bits);
    };
    if ((forms & plain) != 0) with_values(number, "", {});
    if ((forms & returning) != 0) with_values(number + 32, "_rtn", type_of<Bits>);
    if ((forms & between_cells) != 0) {
      local_row(table, number + 128, name("_src2"), {}, {local_address}).run_by(atomic_between_cells<Bits>).atomic =
          function;
    }
  }
};

template <typename Bits>
void add_local_atomics(OpcodeTable& table) {
  using Rows = LocalAtomicRows<Bits>;
  const Rows ds{table};
  constexpr unsigned comparing = Rows::plain | Rows::returning | Rows::two_values;
  ds(0, "add", 'u', Rows::all, atomic::add);
  ds(1, "sub", 'u', Rows::all, atomic::subtract);
  ds(2, "rsub", 'u', Rows::all, atomic::subtract_from);
  ds(3, "inc", 'u', Rows::all, atomic::increment);
  ds(4, "dec", 'u', Rows::all, atomic::decrement);
  ds(5, "min", 'i', Rows::all, atomic::signed_min);
  ds(6, "max", 'i', Rows::all, atomic::signed_max);
  ds(7, "min", 'u', Rows::all, atomic::unsigned_min);
  ds(8, "max", 'u', Rows::all, atomic::unsigned_max);
  ds(9, "and", 'b', Rows::all, atomic::bit_and);
  ds(10, "or", 'b', Rows::all, atomic::bit_or);
  ds(11, "xor", 'b', Rows::all, atomic::bit_xor);
  ds(12, "mskor", 'b', comparing, atomic::mask_or);
  ds(13, "wrxchg", 'b', Rows::returning, atomic::exchange);
  ds(13, "write", 'b', Rows::between_cells, atomic::exchange);
  ds(16, "cmpst", 'b', comparing, atomic::compare_store);
  ds(17, "cmpst", 'f', comparing, atomic::float_compare_store);
  ds(18, "min", 'f', Rows::all, atomic::float_min);
  ds(19, "max", 'f', Rows::all, atomic::float_max);
  if constexpr (sizeof(Bits) == 4) {
    ds(20, "wrap", 'b', Rows::returning | Rows::two_values, atomic::wrap);
  } else {
    ds(30, "condxchg32", 'b', Rows::returning, atomic::exchange_marked);
  }
}

// The transfers of one or two values of 32 bits or, 64 opcodes on, of 64 bits.
template <typename Bits>
void add_paired_transfers(OpcodeTable& table, unsigned first, const std::string& type) {
  add_transfer<Bits, 0, 1>(table, first + 13, "ds_write" + type);
  add_transfer<Bits, 0, 2>(table, first + 14, "ds_write2" + type);
  add_transfer<Bits, 0, 2>(table, first + 15, "ds_write2st64" + type).with_traits(trait::strides_64);
  add_transfer<Bits, 2, 2>(table, first + 46, "ds_wrxchg2_rtn" + type);
  add_transfer<Bits, 2, 2>(table, first + 47, "ds_wrxchg2st64_rtn" + type).with_traits(trait::strides_64);
  add_transfer<Bits, 1, 0>(table, first + 54, "ds_read" + type);
  add_transfer<Bits, 2, 0>(table, first + 55, "ds_read2" + type);
  add_transfer<Bits, 2, 0>(table, first + 56, "ds_read2st64" + type).with_traits(trait::strides_64);
}

}  // namespace

void add_local_memory(OpcodeTable& table) {
  add_local_atomics<u32>(table);
  add_local_atomics<u64>(table);
  add_paired_transfers<u32>(table, 0, "_b32");
  add_paired_transfers<u64>(table, 64, "_b64");
  add_transfer<u8, 0, 1>(table, 30, "ds_write_b8");
  add_transfer<u16, 0, 1>(table, 31, "ds_write_b16");
  add_transfer<i8, 1, 0>(table, 57, "ds_read_i8");
  add_transfer<u8, 1, 0>(table, 58, "ds_read_u8");
  add_transfer<i16, 1, 0>(table, 59, "ds_read_i16");
  add_transfer<u16, 1, 0>(table, 60, "ds_read_u16");
  add_transfer<Dwords<3>, 0, 1>(table, 222, "ds_write_b96");
  add_transfer<Dwords<4>, 0, 1>(table, 223, "ds_write_b128");
  add_transfer<Dwords<3>, 1, 0>(table, 254, "ds_read_b96").cycles = 16;
  add_transfer<Dwords<4>, 1, 0>(table, 255, "ds_read_b128");

  constexpr OperandType dword = type_of<u32>;
  local_row(table, 20, "ds_nop", {}, {}).run_by(do_nothing);
  local_row(table, 53, "ds_swizzle_b32", dword, {dword}).run_by(swizzle_lanes);
  local_row(table, 61, "ds_consume", dword, {}).run_by(count_lanes<-1>);
  local_row(table, 62, "ds_append", dword, {}).run_by(count_lanes<1>);

  // These work only on the global data share, and are refused.
  local_row(table, 24, "ds_gws_sema_release_all", {}, {});
  local_row(table, 25, "ds_gws_init", {}, {dword});
  local_row(table, 26, "ds_gws_sema_v", {}, {});
  local_row(table, 27, "ds_gws_sema_br", {}, {dword});
  local_row(table, 28, "ds_gws_sema_p", {}, {});
  local_row(table, 29, "ds_gws_barrier", {}, {dword});
  local_row(table, 63, "ds_ordered_count", dword, {dword});
}

}  // namespace triveni::gcn
