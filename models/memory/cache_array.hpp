// The ways and sets of a cache, with least-recently-used replacement. It knows nothing of timing or protocols.
#pragma once

#include <algorithm>
#include <vector>

#include "sim/core/divisor.hpp"
#include "sim/core/message.hpp"
#include "sim/protocol/table.hpp"

namespace triveni {

class CacheArray {
public:
  using Index = std::uint32_t;
  static constexpr Index none = ~Index{0};
  static constexpr std::uint64_t most_ways = 256;

  struct Line {
    ByteMask dirty = 0;
    std::uint16_t miss = 0;  // while it is being fetched, its miss register
    protocol::State state = protocol::absent;
  };

  CacheArray(std::uint64_t sets, std::uint64_t ways)
      : sets_(sets),
        ways_(ways),
        tags_(sets * ways, no_tag),
        last_use_(sets * ways),
        lines_(sets * ways),
        data_(sets * ways) {}

  Index size() const { return lines_.size(); }
  Line& operator[](Index index) { return lines_[index]; }
  std::byte* data(Index index) { return data_[index].bytes.data(); }
  Address address(Index index) const { return Address{tags_[index]} * line_bytes; }

  // The first way of the set that an address falls in.
  Index set_of(Address local_address) const { return local_address / line_bytes % sets_ * ways_; }

  Index find(Index set, Address line) const {
    // At most one way matches, so a sum finds it without a branch that the host would mispredict.
    const Tag tag = line / line_bytes;
    const Tag* tags = &tags_[set];
    Index way_plus_one = 0;
    for (Index way = 0; way < ways_; ++way) way_plus_one += tags[way] == tag ? way + 1 : 0;
    return way_plus_one == 0 ? none : set + way_plus_one - 1;
  }

  // A free way, else the least recently used one, or `none` if all are locked.
  Index victim(Index set) const {
    std::uint64_t oldest = locked;
    for (Index way = 0; way < ways_; ++way) oldest = std::min(oldest, last_use_[set + way] | way);
    return oldest == locked ? none : set + oldest % most_ways;
  }

  void assign(Index index, Address line) { tags_[index] = line / line_bytes; }
  void touch(Index index) { last_use_[index] = uses_ += most_ways; }
  // Until the next touch().
  void lock(Index index) { last_use_[index] = locked; }
  void free(Index index) {
    tags_[index] = no_tag;
    last_use_[index] = 0;
    lines_[index].dirty = 0;
  }

private:
  using Tag = std::uint32_t;
  static constexpr Tag no_tag = ~Tag{0};
  static constexpr std::uint64_t locked = ~std::uint64_t{0};

  struct alignas(line_bytes) Data {
    LineData bytes;
  };

  Divisor sets_;
  Index ways_;
  std::uint64_t uses_ = 0;  // leaves the low bits free for a way's number
  std::vector<Tag> tags_;
  std::vector<std::uint64_t> last_use_;
  std::vector<Line> lines_;
  std::vector<Data> data_;
};

}  // namespace triveni
