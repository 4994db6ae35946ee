// Scalar loads. The first source is an address or a buffer, and the second an offset in bytes.
#include <algorithm>
#include <cstring>
#include <string>

#include "sim/isa/buffer_resource.hpp"
#include "sim/isa/memory_access.hpp"
#include "sim/isa/operands.hpp"

namespace triveni::gcn {

ScalarLoad begin_scalar_load(const Instruction& instruction, Wavefront& wavefront) {
  step_over(instruction, wavefront);
  const Opcode& opcode = *instruction.opcode;
  const u64 offset = instruction.sources[1] < operand::scalar_file_size ? wavefront.scalars[instruction.sources[1]]
                                                                        : instruction.constants[1];
  ScalarLoad load{wavefront.scalar_pair(instruction.sources[0]), opcode.result.registers, opcode.result.registers,
                  instruction.destination};
  if (opcode.sources[0].registers == registers_of<BufferResource>) {
    const auto buffer = BufferResource::in(wavefront, instruction.sources[0]);
    const u64 size = u64{buffer.records} * std::max<u64>(buffer.stride, 1);
    load.address = buffer.base;
    load.dwords = std::min<u64>(load.dwords, (size - std::min(offset, size)) / 4);
  }
  load.address = (load.address + offset) & ~u64{3};
  return load;
}

void finish_scalar_load(const ScalarLoad& load, const std::byte* data, Wavefront& wavefront) {
  for (unsigned index = 0; index < load.registers; ++index) {
    u32 value = 0;
    if (index < load.dwords) std::memcpy(&value, data + 4 * index, sizeof value);
    wavefront.scalars[load.destination + index] = value;
  }
}

void add_scalar_memory(OpcodeTable& table) {
  const auto smrd = [&](unsigned number, const std::string& name, unsigned cycles) -> Opcode& {
    return table.add(Encoding::smrd, number, name, Unit::scalar_memory, cycles);
  };
  const auto load = [&](unsigned number, const std::string& size, u8 dwords, unsigned cycles) {
    smrd(number, "s_load_" + size, cycles).with_operands({dwords}, {type_of<u64>, type_of<u32>});
    smrd(8 + number, "s_buffer_load_" + size, cycles).with_operands({dwords}, {type_of<BufferResource>, type_of<u32>});
  };
  load(0, "dword", 1, 4);
  load(1, "dwordx2", 2, 4);
  load(2, "dwordx4", 4, 4);
  load(3, "dwordx8", 8, 8);
  load(4, "dwordx16", 16, 16);
  smrd(29, "s_dcache_inv_vol", 4).asks_for(Control::invalidate_scalar_cache);
  smrd(30, "s_memtime", 4).asks_for(Control::read_clock).with_operands(type_of<u64>);
  smrd(31, "s_dcache_inv", 4).asks_for(Control::invalidate_scalar_cache);
}

}  // namespace triveni::gcn
