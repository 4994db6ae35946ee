#include "tests/isa/rig.hpp"

#include <array>

#include "sim/core/error.hpp"

namespace triveni::gcn {

std::vector<HostLevel> host_levels() {
  std::vector<HostLevel> levels{HostLevel::baseline, HostLevel::avx2, HostLevel::avx512};
  levels.resize(static_cast<unsigned>(best_host_level()) + 1);
  return levels;
}

u32 awkward_dword(Random& random) {
  static constexpr std::array<u32, 20> edges{0,          0,          1,          31,         64,
                                             0x8000,     0x400000,   0x800000,   0x1000000,  0x33000000,
                                             0x38800000, 0x3f000000, 0x3f800000, 0x477ff000, 0x4b000000,
                                             0x4f000000, 0x4f800000, 0x7f800000, 0x7fc00000, 0x7fffffff};
  const u64 dice = random();
  const auto bits = static_cast<u32>(dice >> 32);
  if (dice % 4 == 0) return bits;
  if (dice % 4 == 1) return (bits & 0x83ffffff) + 0x3e000000;  // floats of everyday size
  const u32 nudge = (dice & 4) != 0 ? 0 : bits % 3 - 1;
  return (edges[(dice >> 8) % edges.size()] + nudge) ^ (bits & 0x80000000);
}

u64 awkward_qword(Random& random) {
  static constexpr std::array<u64, 12> tops{0,          0,          1,          0x100000,   0x38100000, 0x3fe00000,
                                            0x3ff00000, 0x41e00000, 0x41f00000, 0x43300000, 0x7ff00000, 0x7ff80000};
  const u64 dice = random();
  const u64 bits = random();
  if (dice % 4 == 0) return bits;
  if (dice % 4 == 1) return (bits & 0x807fffffffffffff) + 0x3fc0000000000000;
  const u64 nudge = (dice & 4) != 0 ? 0 : bits % 3 - 1;
  return ((tops[(dice >> 8) % tops.size()] << 32) + nudge) ^ (bits & 1ULL << 63);
}

Rig::Rig() {
  wavefront.vectors = vectors;
  wavefront.lds = lds;
  wavefront.scalars[operand::m0] = ~0U;
  set_exec(all_lanes);
}

u64 Rig::get(unsigned first, unsigned lane, unsigned registers) const {
  return vectors[first][lane] | (registers == 2 ? u64{vectors[first + 1][lane]} << 32 : 0);
}

void Rig::set(unsigned first, unsigned lane, u64 value, unsigned registers) {
  for (unsigned index = 0; index < registers; ++index) vectors[first + index][lane] = value >> 32 * index;
}

std::byte* Rig::at(u64 address, u64 size) {
  if (address - memory_base > memory.size() - size) throw Error("{:#x} is outside the test's memory", address);
  return &memory[address - memory_base];
}

void Rig::run(const Code& code, u64 base, u64 entry) {
  DecodedCode decoded(base, code, level);
  const FloatEnvironment environment;
  for (wavefront.pc = entry; wavefront.pc != base + code.size();) {
    const Instruction& instruction = decoded.at(wavefront.pc);
    if (instruction.control == Control::end_program) break;
    step(instruction);
  }
}

void Rig::run_kernel(const CodeObject& object, const std::string& name, u64 arguments) {
  // The upper half of the memory has the image, the queue, the packet and scratch memory.
  constexpr u64 base = memory_base + 0x20000;
  constexpr u64 queue = memory_base + 0x37000;
  constexpr u64 packet = queue + 0x100;
  Code image(object.image_size());
  object.load(image, base);
  std::memcpy(at(base, image.size()), image.data(), image.size());
  write<u32>(queue + queue_lds_aperture_offset, lds_aperture >> 32);
  write<u32>(queue + queue_scratch_aperture_offset, scratch_aperture >> 32);
  write(packet, std::array<u16, 6>{2, 1, wavefront_size, 1, 1, 0});
  write(packet + 12, std::array<u32, 3>{wavefront_size, 1, 1});

  const KernelInfo& kernel = *object.find_kernel(name);
  wavefront.vectors = std::span(vectors).first(kernel.descriptor.vector_registers);
  start_wavefront(wavefront, kernel.descriptor,
                  {.descriptor_address = base + kernel.descriptor_offset,
                   .packet_address = packet,
                   .queue_address = queue,
                   .kernarg_address = arguments,
                   .group_size = {wavefront_size, 1, 1},
                   .scratch_base = memory_base + 0x38000,
                   .scratch_bytes = kernel.descriptor.scratch_bytes});
  run(image, base, wavefront.pc);
}

void Rig::step(const Instruction& instruction) {
  if (instruction.unit == Unit::scalar_memory && instruction.control == Control::none) {
    const ScalarLoad load = begin_scalar_load(instruction, wavefront);
    finish_scalar_load(load, at(load.address, 4 * load.dwords), wavefront);
  } else if (instruction.unit == Unit::vector_memory && instruction.control == Control::none) {
    begin_access(instruction, wavefront, access);
    move_bytes();
    finish_access(access, wavefront);
  } else {
    execute(instruction, wavefront);
  }
}

void Rig::move_bytes() {
  for (unsigned lane = 0; lane < wavefront_size; ++lane) {
    for (unsigned element = 0; (access.lanes >> lane & 1) != 0 && element < access.elements; ++element) {
      std::byte* const cell = at(access.address_of(lane, element), access.bytes);
      switch (access.kind) {
        case AccessKind::load: std::memcpy(access.data_of(lane, element), cell, access.bytes); break;
        case AccessKind::store: std::memcpy(cell, access.data_of(lane, element), access.bytes); break;
        case AccessKind::atomic: apply_atomic(access, lane, cell); break;
      }
    }
  }
}

}  // namespace triveni::gcn
