// A vector access as runs of bytes that are contiguous both in memory and in its staging area. Both modes move data
// this way, so the usual access, in which each lane follows the one before, is a single copy.
#pragma once

#include <bit>

#include "models/gpu/work.hpp"
#include "sim/isa/memory_access.hpp"

namespace triveni::gpu {

struct Run {
  const Mapping& mapping;
  Address address;
  std::uint32_t bytes;
  std::uint32_t staged;  // an offset in VectorAccess::data
  unsigned lane;         // the first of them
};

// For a run that no buffer allows: all of it if it reads a buffer's margin, or else as much as lies in its first page
// of system memory. Failing those, an AccessFault that names its first bad lane.
[[gnu::cold]] Run start_of_stray_run(const AddressSpace& space, const gcn::VectorAccess& access, Address address,
                                     std::uint32_t bytes, std::uint32_t staged);

// Lanes with the address of the lane before are left out: after a load, call copy_to_repeating_lanes().
// Atomics are never merged, so each of their runs is one lane.
template <typename Visit>
void for_each_run(const AddressSpace& space, Process process, const gcn::VectorAccess& access, Visit visit) {
  const bool merge = access.kind != gcn::AccessKind::atomic;
  const gcn::LaneMask distinct = merge ? access.lanes & ~access.repeats : access.lanes;
  const gcn::LaneMask continuing = merge ? access.follows & distinct << 1 : 0;
  static constexpr Mapping nowhere;
  const Mapping* mapping = &nowhere;
  for (unsigned element = 0; element < access.elements; ++element) {
    for (gcn::LaneMask heads = distinct & ~continuing; heads != 0; heads &= heads - 1) {
      const unsigned lane = std::countr_zero(heads);
      const Address address =
          in_process(process, element == 0 ? access.addresses[lane] : access.address_of(lane, element));
      const std::uint32_t bytes = (1 + std::countr_one(continuing >> lane >> 1)) * access.bytes;
      const std::uint32_t staged = (element * gcn::wavefront_size + lane) * access.bytes;
      if (!mapping->holds(address, bytes)) {
        mapping = space.find(address);
        const bool allowed = mapping != nullptr && mapping->holds(address, bytes) &&
                             (mapping->protection.writable || access.kind == gcn::AccessKind::load);
        if (!allowed) [[unlikely]] {
          for (std::uint32_t done = 0; done < bytes;) {
            const Run part = start_of_stray_run(space, access, address + done, bytes - done, staged + done);
            visit(part);
            mapping = &part.mapping;
            done += part.bytes;
          }
          continue;
        }
      }
      visit(Run{*mapping, address, bytes, staged, lane});
    }
  }
}

void copy_to_repeating_lanes(gcn::VectorAccess& access);

// A call of memcpy costs several times more than these usual sizes do.
inline void copy_bytes(std::byte* to, const std::byte* from, std::size_t bytes) {
  if (bytes == 4) {
    std::memcpy(to, from, 4);
  } else if (bytes == line_bytes) {
    std::memcpy(to, from, line_bytes);
  } else if (bytes == 8) {
    std::memcpy(to, from, 8);
  } else {
    std::memcpy(to, from, bytes);
  }
}

// The mapping of an address that a scalar load reads, or an AccessFault.
const Mapping& mapping_for(const AddressSpace& space, Address address, const gcn::Wavefront& state);

// A scalar load as a run for each line. `staged` counts from its first byte.
template <typename Visit>
void for_each_run(const AddressSpace& space, const gcn::ScalarLoad& load, const gcn::Wavefront& state, Visit visit) {
  const std::uint32_t bytes = load.dwords * sizeof(std::uint32_t);
  for (std::uint32_t done = 0; done < bytes;) {
    const Address address = in_process(process_of(state.pc), load.address) + done;
    const auto in_line = std::min<std::uint32_t>(bytes - done, line_bytes - address % line_bytes);
    visit(Run{mapping_for(space, address, state), address, in_line, done, 0});
    done += in_line;
  }
}

}  // namespace triveni::gpu
