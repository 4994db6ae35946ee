// The conversions of formatted buffer accesses.
#pragma once

#include <array>
#include <cstddef>

#include "sim/isa/opcode.hpp"

namespace triveni::gcn {

struct BufferFormat {
  using Element = std::array<std::byte, 16>;

  u32 data : 4;        // how many components there are, and how wide
  u32 number : 3;      // what they mean
  u32 selectors : 12;  // which of them each register gets
  u32 registers : 13;  // that the instruction moves

  // Of one element; 0 if the format is invalid.
  unsigned bytes() const;
  Dwords<4> load(const Element& element) const;
  // Components beyond the instruction's registers are stored as zero.
  Element store(const Dwords<4>& values) const;
};

}  // namespace triveni::gcn
