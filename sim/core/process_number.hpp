// Several processes can share the machine, although their pointers have the same values. So the hardware puts the
// process's number into spare bits of each virtual address, as a TLB does with an address-space identifier.
// A lone program is process 0, whose addresses stay as they are.
#pragma once

#include "sim/core/units.hpp"

namespace triveni {

enum class Process : std::uint8_t { first };

inline constexpr std::size_t most_processes = 16;
inline constexpr int process_shift = 53;  // above a host's addresses, and below the GPU's apertures
// The owner of the addresses that belong to no program (AddressSpace::reserve_hollow).
inline constexpr Process no_process{most_processes};

// Applying it twice does no harm.
constexpr Address in_process(Process process, Address address) {
  return address | Address{static_cast<std::uint8_t>(process)} << process_shift;
}
constexpr Process process_of(Address address) { return Process(address >> process_shift); }
// As the program knows it.
constexpr Address within_process(Address address) { return address % (Address{1} << process_shift); }

}  // namespace triveni
