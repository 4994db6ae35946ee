#include "sim/isa/opcode.hpp"

#include <algorithm>
#include <utility>

#include "sim/core/error.hpp"
#include "sim/isa/disassembler.hpp"

namespace triveni::gcn {
namespace {

// As a roofline counts them: arithmetic, but neither comparisons, conversions nor the steps around a division.
u8 float_operations_of(std::string_view name) {
  if (!name.ends_with("_f32") && !name.ends_with("_f64")) return 0;
  const auto is_one_of = [&](std::initializer_list<std::string_view> stems) {
    return std::ranges::any_of(stems, [&](std::string_view stem) { return name.starts_with(stem); });
  };
  if (is_one_of({"v_mad", "v_mac", "v_fma", "v_div_fmas"})) return 2;
  return is_one_of({"v_add", "v_sub", "v_mul", "v_rcp", "v_rsq", "v_sqrt", "v_exp", "v_log", "v_sin", "v_cos"}) ? 1 : 0;
}

}  // namespace

void refuse(const Instruction& instruction, Wavefront& /*wavefront*/) {
  throw Error("'{}' is not simulated: it needs images, graphics, the global data share or a debugger",
              disassemble(instruction));
}

void do_nothing(const Instruction& /*instruction*/, Wavefront& /*wavefront*/) {}

void refuse_registers(const Instruction& instruction, const Wavefront& wavefront) {
  throw Error("'{}' reaches beyond the kernel's {} vector registers", disassemble(instruction),
              wavefront.vectors.size());
}

const OpcodeTable& OpcodeTable::instance() {
  // Never destroyed, as kernels may still run while the program exits.
  static const auto* const table = new OpcodeTable;
  return *table;
}

OpcodeTable::OpcodeTable() {
  add_scalar_alu(*this);
  add_scalar_control(*this);
  add_scalar_memory(*this);
  add_vector_integer(*this);
  add_vector_float(*this);
  add_vector_compare(*this);
  add_vector_memory(*this);
  add_local_memory(*this);
  add_graphics(*this);
}

Opcode& OpcodeTable::add(Encoding encoding, unsigned number, std::string name, Unit unit, unsigned cycles) {
  if (const Opcode* other = find(encoding, number)) throw Error("{} has the opcode of {}", name, other->name);
  Opcode& row = rows_.emplace_back(Opcode{std::move(name), encoding, number, unit, static_cast<u8>(cycles)});
  row.float_operations = float_operations_of(row.name);
  auto& rows = by_number_[static_cast<unsigned>(encoding)];
  if (rows.size() <= number) rows.resize(number + 1);
  rows[number] = &row;
  return row;
}

const Opcode* OpcodeTable::find(Encoding encoding, unsigned number) const {
  const auto& rows = by_number_[static_cast<unsigned>(encoding)];
  return number < rows.size() ? rows[number] : nullptr;
}

}  // namespace triveni::gcn
