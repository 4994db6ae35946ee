// Gathers the lanes of a vector access into one request for each line that they touch.
#pragma once

#include <vector>

#include "sim/core/message.hpp"
#include "sim/isa/memory_access.hpp"

namespace triveni::gpu {

class Coalescer {
public:
  // Bytes that are contiguous both in a line and in the access's staging area.
  struct Piece {
    std::uint16_t staged;
    std::uint16_t next;  // the line's next piece; 0 after the last
    std::uint8_t offset;
    std::uint8_t bytes;
  };

  struct Line {
    Address physical;
    ByteMask mask;
    std::uint16_t first_piece;
    std::uint16_t last_piece;
    MemoryType type;
  };

  // Throws an AccessFault if a lane may not access its address.
  void coalesce(const AddressSpace& space, Process process, const gcn::VectorAccess& access);

  // In the order of their first lanes.
  const std::vector<Line>& lines() const { return lines_; }

  // In the order of their lanes.
  template <typename Visit>
  void for_each_piece(std::size_t line, Visit visit) const {
    std::size_t index = lines_[line].first_piece;
    do {
      visit(pieces_[index]);
      index = pieces_[index].next;
    } while (index != 0);
  }

private:
  std::vector<Line> lines_;
  std::vector<Piece> pieces_;
};

}  // namespace triveni::gpu
