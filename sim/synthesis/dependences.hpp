// What must come before what in the body of a loop, or of the kernel.
#pragma once

#include "sim/synthesis/addresses.hpp"

namespace triveni::fpga {

struct Dependence {
  enum class Through : std::uint8_t {
    value,
    memory,  // or a channel; `to` starts only when `from` has finished
    order,   // `to` must not take effect first, but need not wait
  };

  Index from = 0;  // places in Body::members
  Index to = 0;
  Through through = Through::value;
  std::uint32_t distance = 0;  // `to` is that many iterations later
  // The accesses themselves, which may lie in inner loops.
  Value source = no_value;
  Value target = no_value;
};

// Its members are its own nodes in their order, with each inner loop's `loop` node standing for that whole loop.
// Dependences of distance 0 go forward in that order.
struct Body {
  Index loop = none;
  std::vector<Value> members;
  std::vector<Dependence> dependences;  // sorted by `to`

  Index index_of(Value member) const { return std::ranges::lower_bound(members, member) - members.begin(); }
};

// Only a single work-item's iterations overlap, so only its bodies have dependences of a distance above 0.
Body find_dependences(const Kernel& graph, const Nest& nest, const Addresses& addresses, Index loop);

// For each node, whether it is a store to global memory that the kernel may read back, or fences.
std::vector<bool> find_acknowledged_stores(const Kernel& graph, const Nest& nest, const Addresses& addresses);

// Inner loops and barriers: tokens leave the body's own stages for them.
inline bool divides_body(const Kernel& graph, Value member) {
  const Kind kind = graph.nodes[member].kind;
  return kind == Kind::loop || (kind == Kind::barrier && !graph.single_work_item);
}

}  // namespace triveni::fpga
