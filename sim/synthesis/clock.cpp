#include "sim/synthesis/clock.hpp"

#include <algorithm>
#include <cmath>

namespace triveni::fpga {

std::vector<PathDelay> critical_path(const Design& design) {
  const auto share = [&](double Resources::* resource) {
    return std::min(1.0, design.area.*resource / std::max(1.0, design.target.capacity.*resource));
  };
  bool double_pumped = false;
  bool arbitrated = false;
  for (const Circuit& circuit : design.circuits) {
    for (const Ram& ram : circuit.rams) {
      double_pumped |= ram.pumps > 1;
      arbitrated |= ram.arbitrated;
    }
  }
  return {
      {"a register, logic and short wires", 1, 3.0},
      {"wires across the logic in use", share(&Resources::alms), 2.0},
      {"wires to the RAM blocks in use", share(&Resources::ram_blocks), 1.5},
      {"double-pumped memory", double_pumped ? 1.0 : 0.0, 0.2},
      {"arbitration for memory on the chip", arbitrated ? 1.0 : 0.0, 0.3},
  };
}

std::uint64_t reachable_hertz(const Design& design) {
  double nanoseconds = 0;
  for (const PathDelay& delay : critical_path(design)) nanoseconds += delay.nanoseconds();
  constexpr std::uint64_t megahertz = 1'000'000;
  return std::llround(1000 / nanoseconds) * megahertz;
}

}  // namespace triveni::fpga
