// The clock that a design would reach. Its period is that of an easy design, plus a delay for each thing that
// lengthens the worst path.
#pragma once

#include <string_view>
#include <vector>

#include "sim/synthesis/design.hpp"

namespace triveni::fpga {

struct PathDelay {
  std::string_view cause;
  double amount = 0;  // of the cause, in a measure of its own
  double nanoseconds_each = 0;

  double nanoseconds() const { return amount * nanoseconds_each; }
};

// The design's area must be known.
std::vector<PathDelay> critical_path(const Design& design);
std::uint64_t reachable_hertz(const Design& design);

}  // namespace triveni::fpga
