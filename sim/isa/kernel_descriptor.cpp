#include "sim/isa/kernel_descriptor.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "sim/isa/buffer_resource.hpp"

namespace triveni::gcn {
namespace {

void set_item_ids(Wavefront& wavefront, unsigned dimensions, const WavefrontSetup& setup) {
  const auto [width, height, depth] = setup.group_size;
  const std::uint32_t first = setup.index_in_group * wavefront_size;
  std::uint32_t x = first % width;
  std::uint32_t y = first / width % height;
  std::uint32_t z = first / width / height;
  // One row of the group at a time.
  for (unsigned lane = 0; lane < wavefront_size; x = 0) {
    const unsigned count = std::min(width - x, wavefront_size - lane);
    std::iota(wavefront.vectors[0].data() + lane, wavefront.vectors[0].data() + lane + count, x);
    if (dimensions > 1) std::fill_n(&wavefront.vectors[1][lane], count, y);
    if (dimensions > 2) std::fill_n(&wavefront.vectors[2][lane], count, z);
    lane += count;
    if (++y == height) {
      y = 0;
      ++z;
    }
  }
}

}  // namespace

KernelDescriptor KernelDescriptor::parse(std::span<const std::byte, size> bytes) {
  std::array<std::uint32_t, size / 4> words{};
  std::memcpy(words.data(), bytes.data(), size);
  const std::uint32_t resources1 = words[12];
  const std::uint32_t resources2 = words[13];
  const std::uint32_t properties = words[14];
  const auto bit = [](std::uint32_t word, unsigned index) { return (word >> index & 1) != 0; };
  return {
      .lds_bytes = words[0],
      .scratch_bytes = words[1],
      .kernarg_bytes = words[2],
      .entry_offset = static_cast<std::int64_t>(std::uint64_t{words[5]} << 32 | words[4]),
      .vector_registers = ((resources1 & 63) + 1) * 4,
      .scalar_registers = ((resources1 >> 6 & 15) + 1) * 8,
      .mode = {(resources1 >> 12 & 0xff) | (resources1 >> 21 & 1) << 8 | (resources1 >> 23 & 1) << 9},
      .dynamic_stack = bit(properties, 11),
      .wants_scratch_resource = bit(properties, 0),
      .wants_packet_address = bit(properties, 1),
      .wants_queue_address = bit(properties, 2),
      .wants_kernarg_address = bit(properties, 3),
      .wants_dispatch_id = bit(properties, 4),
      .wants_flat_scratch = bit(properties, 5),
      .wants_scratch_size = bit(properties, 6),
      .user_registers = resources2 >> 1 & 31,
      .wants_group_id = {bit(resources2, 7), bit(resources2, 8), bit(resources2, 9)},
      .wants_group_info = bit(resources2, 10),
      .wants_scratch_offset = bit(resources2, 0),
      .item_id_dimensions = std::min((resources2 >> 11 & 3) + 1, 3U),
  };
}

void start_wavefront(Wavefront& wavefront, const KernelDescriptor& descriptor, const WavefrontSetup& setup) {
  wavefront.pc = setup.descriptor_address + descriptor.entry_offset;
  wavefront.mode = descriptor.mode;
  wavefront.scc = false;
  wavefront.scratch_base = setup.scratch_base;
  wavefront.scalars = {};

  unsigned next = 0;
  const auto give = [&](bool wanted, const auto& value) {
    if (!wanted) return;
    std::memcpy(&wavefront.scalars[next], &value, sizeof value);
    next += sizeof value / 4;
  };
  // Scratch memory is addressed from this wavefront's own base, so both offsets into it are zero.
  const std::uint32_t scratch_offset = 0;
  give(descriptor.wants_scratch_resource, BufferResource::for_scratch(setup.scratch_base, setup.scratch_bytes));
  give(descriptor.wants_packet_address, setup.packet_address);
  give(descriptor.wants_queue_address, setup.queue_address);
  give(descriptor.wants_kernarg_address, setup.kernarg_address);
  give(descriptor.wants_dispatch_id, setup.dispatch_id);
  give(descriptor.wants_flat_scratch, std::array{scratch_offset, setup.scratch_bytes});
  give(descriptor.wants_scratch_size, setup.scratch_bytes);

  const std::uint32_t items = setup.group_size[0] * setup.group_size[1] * setup.group_size[2];
  const std::uint32_t wavefronts = (items + wavefront_size - 1) / wavefront_size;
  next = descriptor.user_registers;
  for (unsigned axis = 0; axis < 3; ++axis) give(descriptor.wants_group_id[axis], setup.group_id[axis]);
  give(descriptor.wants_group_info, (setup.index_in_group == 0 ? 1U << 31 : 0) | wavefronts);
  give(descriptor.wants_scratch_offset, scratch_offset);

  const std::uint32_t remaining = items - setup.index_in_group * wavefront_size;
  wavefront.set_scalar_pair(operand::exec, remaining >= wavefront_size ? all_lanes : (1ULL << remaining) - 1);
  set_item_ids(wavefront, descriptor.item_id_dimensions, setup);
}

}  // namespace triveni::gcn
