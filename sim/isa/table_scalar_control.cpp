// Branches, waits, and the hardware registers. A handler finds pc already at the next instruction.
#include <bit>

#include "sim/core/error.hpp"
#include "sim/isa/disassembler.hpp"
#include "sim/isa/operands.hpp"

namespace triveni::gcn {
namespace {

u64 branch_target(const Instruction& instruction, const Wavefront& wavefront) {
  return wavefront.pc + 4 * i64{static_cast<i16>(instruction.field(0, 16))};
}

template <typename Condition>
void branch_if(const Instruction& instruction, Wavefront& wavefront) {
  if (Condition{}(wavefront)) wavefront.pc = branch_target(instruction, wavefront);
}

void get_pc(const Instruction& instruction, Wavefront& wavefront) {
  wavefront.set_scalar_pair(instruction.destination, wavefront.pc);
}

void set_pc(const Instruction& instruction, Wavefront& wavefront) {
  wavefront.pc = read_uniform<u64>(instruction, 0, wavefront);
}

void swap_pc(const Instruction& instruction, Wavefront& wavefront) {
  const u64 next = wavefront.pc;
  set_pc(instruction, wavefront);
  wavefront.set_scalar_pair(instruction.destination, next);
}

// Forks keep a stack of masks and addresses in the first scalar registers. Its depth is at the top of MODE.
constexpr unsigned fork_depth_shift = 29;

void fork_lanes(Wavefront& wavefront, LaneMask condition, u64 target) {
  struct Path {
    LaneMask lanes;
    u64 pc;
  };
  Path first{wavefront.exec() & condition, target};
  Path second{wavefront.exec() & ~condition, wavefront.pc};
  if (second.lanes == 0) {
    wavefront.pc = target;
  } else if (first.lanes != 0) {
    // Running the smaller part first bounds the depth.
    if (std::popcount(second.lanes) < std::popcount(first.lanes)) std::swap(first, second);
    const unsigned top = 4 * (wavefront.mode.bits >> fork_depth_shift);
    wavefront.set_scalar_pair(top, second.lanes);
    wavefront.set_scalar_pair(top + 2, second.pc);
    wavefront.mode.bits += 1U << fork_depth_shift;
    wavefront.set_scalar_pair(operand::exec, first.lanes);
    wavefront.pc = first.pc;
  }
}

void fork_relative(const Instruction& instruction, Wavefront& wavefront) {
  fork_lanes(wavefront, read_uniform<u64>(instruction, 1, wavefront), branch_target(instruction, wavefront));
}

void fork_absolute(const Instruction& instruction, Wavefront& wavefront) {
  fork_lanes(wavefront, read_uniform<u64>(instruction, 0, wavefront), read_uniform<u64>(instruction, 1, wavefront));
}

void join_lanes(const Instruction& instruction, Wavefront& wavefront) {
  if (wavefront.mode.bits >> fork_depth_shift == read_uniform<u32>(instruction, 0, wavefront)) return;
  wavefront.mode.bits -= 1U << fork_depth_shift;
  const unsigned top = 4 * (wavefront.mode.bits >> fork_depth_shift);
  wavefront.set_scalar_pair(operand::exec, wavefront.scalar_pair(top));
  wavefront.pc = wavefront.scalar_pair(top + 2);
}

enum HardwareRegister : u8 { mode_register = 1, status_register, trap_status_register, hardware_id_register };

u32 hardware_field_mask(const Instruction& instruction) { return (2U << instruction.field(11, 5)) - 1; }

void get_hardware_register(const Instruction& instruction, Wavefront& wavefront) {
  u32 value = 0;
  switch (instruction.field(0, 6)) {
    case mode_register: value = wavefront.mode.bits; break;
    case status_register:
      value = u32{wavefront.scc} | u32{wavefront.exec() == 0} << 9 | u32{wavefront.vcc() == 0} << 10;
      break;
    case trap_status_register: break;  // exceptions are not recorded
    case hardware_id_register: value = wavefront.hardware_id; break;
    default: refuse(instruction, wavefront);
  }
  wavefront.scalars[instruction.destination] = value >> instruction.field(6, 5) & hardware_field_mask(instruction);
}

void set_hardware_register(const Instruction& instruction, Wavefront& wavefront) {
  if (instruction.field(0, 6) == trap_status_register) return;
  if (instruction.field(0, 6) != mode_register) refuse(instruction, wavefront);
  const u32 offset = instruction.field(6, 5);
  const u32 mask = hardware_field_mask(instruction) << offset;
  wavefront.mode.bits = (wavefront.mode.bits & ~mask) | (read_uniform<u32>(instruction, 1, wavefront) << offset & mask);
}

void trap(const Instruction& instruction, Wavefront& /*wavefront*/) {
  throw Error("the kernel stopped itself with '{}'", disassemble(instruction));
}

void add_branches(OpcodeTable& table) {
  const auto branch = [&]<typename Condition>(unsigned number, const char* name, u8 flags, Condition) {
    table.add(Encoding::sopp, number, name, Unit::branch)
        .with_traits(trait::relative_target)
        .with_flags(flags)
        .run_by(branch_if<Condition>);
  };
  branch(2, "s_branch", 0, [](const Wavefront&) { return true; });
  branch(4, "s_cbranch_scc0", flag::branches_on_scc, [](const Wavefront& state) { return !state.scc; });
  branch(5, "s_cbranch_scc1", flag::branches_on_scc, [](const Wavefront& state) { return state.scc; });
  branch(6, "s_cbranch_vccz", flag::branches_on_mask, [](const Wavefront& state) { return state.vcc() == 0; });
  branch(7, "s_cbranch_vccnz", flag::branches_on_mask, [](const Wavefront& state) { return state.vcc() != 0; });
  branch(8, "s_cbranch_execz", flag::branches_on_mask, [](const Wavefront& state) { return state.exec() == 0; });
  branch(9, "s_cbranch_execnz", flag::branches_on_mask, [](const Wavefront& state) { return state.exec() != 0; });
  const auto debugger_attached = [](const Wavefront&) { return false; };
  branch(23, "s_cbranch_cdbgsys", 0, debugger_attached);
  branch(24, "s_cbranch_cdbguser", 0, debugger_attached);
  branch(25, "s_cbranch_cdbgsys_or_user", 0, debugger_attached);
  branch(26, "s_cbranch_cdbgsys_and_user", 0, debugger_attached);

  constexpr OperandType pair = type_of<u64>;
  table.add(Encoding::sop1, 31, "s_getpc_b64", Unit::scalar_alu).with_operands(pair).run_by(get_pc);
  table.add(Encoding::sop1, 32, "s_setpc_b64", Unit::branch).with_operands({}, {pair}).run_by(set_pc);
  table.add(Encoding::sop1, 33, "s_swappc_b64", Unit::branch).with_operands(pair, {pair}).run_by(swap_pc);
  table.add(Encoding::sop1, 34, "s_rfe_b64", Unit::branch).with_operands({}, {pair});

  const auto divergent = [&](Encoding encoding, unsigned number, const char* name, Handler handler) -> Opcode& {
    return table.add(encoding, number, name, Unit::branch)
        .with_flags(flag::writes_exec | flag::branches_on_mask)
        .run_by(handler);
  };
  divergent(Encoding::sop1, 50, "s_cbranch_join", join_lanes).with_operands({}, {type_of<u32>});
  divergent(Encoding::sop2, 43, "s_cbranch_g_fork", fork_absolute).with_operands({}, {pair, pair});
  divergent(Encoding::sopk, 17, "s_cbranch_i_fork", fork_relative)
      .with_operands({}, {type_of<u32>, pair})
      .with_traits(trait::relative_target);
}

void add_hardware_registers(OpcodeTable& table) {
  constexpr OperandType dword = type_of<u32>;
  const auto sopk = [&](unsigned number, const char* name, unsigned cycles, Handler handler) -> Opcode& {
    return table.add(Encoding::sopk, number, name, Unit::scalar_alu, cycles)
        .with_traits(trait::names_register)
        .run_by(handler);
  };
  sopk(18, "s_getreg_b32", 4, get_hardware_register).with_operands(dword, {dword});
  sopk(19, "s_setreg_b32", 8, set_hardware_register).with_operands({}, {dword, dword});
  sopk(21, "s_setreg_imm32_b32", 8, set_hardware_register)
      .with_operands({}, {dword, dword})
      .with_traits(trait::literal_second);
  table.add(Encoding::sopc, 16, "s_setvskip", Unit::scalar_alu).with_operands({}, {dword, dword});
}

void add_program_control(OpcodeTable& table) {
  const auto sopp = [&](unsigned number, const char* name) -> Opcode& {
    return table.add(Encoding::sopp, number, name, Unit::internal);
  };
  sopp(0, "s_nop").run_by(do_nothing);
  sopp(1, "s_endpgm").asks_for(Control::end_program).with_traits(trait::no_immediate);
  sopp(10, "s_barrier").asks_for(Control::barrier).with_traits(trait::no_immediate);
  sopp(11, "s_setkill");
  sopp(12, "s_waitcnt").asks_for(Control::wait_count);
  sopp(13, "s_sethalt");
  sopp(14, "s_sleep").asks_for(Control::sleep);
  sopp(15, "s_setprio").asks_for(Control::set_priority);
  sopp(16, "s_sendmsg");
  sopp(17, "s_sendmsghalt");
  sopp(18, "s_trap").run_by(trap);
  sopp(19, "s_icache_inv").asks_for(Control::invalidate_instruction_cache).with_traits(trait::no_immediate);
  sopp(20, "s_incperflevel").run_by(do_nothing);
  sopp(21, "s_decperflevel").run_by(do_nothing);
  sopp(22, "s_ttracedata").run_by(do_nothing).with_traits(trait::no_immediate);
}

}  // namespace

void add_scalar_control(OpcodeTable& table) {
  add_branches(table);
  add_hardware_registers(table);
  add_program_control(table);
}

}  // namespace triveni::gcn
