// Where the lanes of a DS instruction go in the LDS.
#pragma once

#include <algorithm>
#include <bit>

#include "sim/isa/operands.hpp"

namespace triveni::gcn {

// M0 holds a limit, and the work-group's share of the LDS is another.
inline u32 lds_limit(const Wavefront& wavefront) {
  return std::min<std::size_t>(wavefront.scalars[operand::m0], wavefront.lds.size());
}

// The decoder leaves the offsets, in bytes, in the instruction's constants. `which` picks one.
struct LocalAddresses {
  VectorRegister at;   // rounded down to the natural alignment; 0 for lanes that are not among `lanes`
  LaneMask lanes = 0;  // those that are active and in range; the others read zero and write nothing

  TRIVENI_LANE_CODE LocalAddresses(const Instruction& instruction, const Wavefront& wavefront, u32 bytes,
                                   unsigned which) {
    const u32 limit = lds_limit(wavefront);
    const u32 starts_below = limit >= bytes ? limit - bytes + 1 : 0;
    const auto offset = static_cast<u32>(instruction.constants[which]);
    const VectorRegister& bases = *vector_source(instruction, 0, wavefront);
#pragma unroll
    for (unsigned quarter = 0; quarter < 4; ++quarter) {
      const Quarter<u32> address = (quarters(bases)[quarter] + offset) & -std::bit_ceil(bytes);
      const Quarter<i32> valid = from_mask(wavefront.exec(), quarter) & (address < starts_below);
      quarters(at)[quarter] = valid ? address : 0;
      lanes |= to_mask(valid, quarter);
    }
  }
};

}  // namespace triveni::gcn
