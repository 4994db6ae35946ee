// Whether a load is likely to read the same bytes again, as far as its address shows. Such a load gets a cache.
#pragma once

#include "sim/synthesis/nest.hpp"

namespace triveni::fpga {

class Reuse {
public:
  Reuse(const Kernel& graph, const Nest& nest);

  bool is_likely(Value load) const;

private:
  // What a value depends on.
  struct Sources {
    bool data = false;           // or anything else that is no multiple of an id or a counter
    std::uint8_t local_ids = 0;  // a bit for each axis
    std::uint8_t group_ids = 0;
    std::uint64_t loops = 0;  // a bit for each level of nesting
  };

  Sources sources_of(Value value) const;
  std::uint64_t loops_around(Value value) const;

  const Kernel& graph_;
  const Nest& nest_;
  std::vector<Sources> sources_;
};

}  // namespace triveni::fpga
