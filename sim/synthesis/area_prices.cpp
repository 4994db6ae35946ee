// What each part costs in ALMs, RAM blocks and DSP blocks: on Stratix V, and on Arria 10.
// docs/fpga-area.md says how these were fitted to built designs, and which are assumed.

#include "sim/synthesis/area.hpp"

namespace triveni::fpga {

ByFamily<Resources> price_of(Part part) {
  switch (part) {
    case Part::logic_bit: return {{0.98}, {0.57}};
    case Part::adder_bit: return {{1.1}, {0.74}};
    case Part::multiplier: return {{4.1, 0, 0.5}, {4, 0, 0.5}};
    case Part::constant_multiplier: return {{11, 0, 0.74}, {8.1, 0, 0.34}};
    case Part::divider: return {{300, 5, 5}, {750, 5, 5}};
    case Part::float_adder: return {{300}, {530}};
    case Part::hard_float_adder: return {{10, 0, 1}, {9.2, 0, 1}};
    case Part::float_multiplier: return {{72, 0, 1}, {9.8, 0, 1}};
    case Part::float_comparator: return {{40}, {41}};
    case Part::float_divider: return {{170, 5, 5}, {160, 5, 5}};
    case Part::square_root: return {{130, 3, 2}, {130, 3, 2}};
    case Part::float_converter: return {{110}, {180}};
    case Part::exponential: return {{190, 3, 6}, {300, 3, 6}};
    case Part::register_bit: return {{0.68}, {0.43}};
    case Part::carry_bit: return {{0.43}, {0.48}};
    case Part::staging_bit: return {{0.51}, {0.56}};
    case Part::passing_bit: return {{1.4}, {2.2}};
    case Part::fifo_bit: return {{3.3}, {1.7}};
    case Part::fifo_block: return {{15, 1}, {13, 1}};
    case Part::ram_block: return {{1, 1}, {1.9, 1}};
    case Part::burst_load: return {{510, 12}, {370, 9.9}};
    case Part::burst_store: return {{380, 6.3}, {870, 13}};
    case Part::streaming_load: return {{280, 7.6}, {540, 16}};
    case Part::pipelined_unit: return {{300, 2}, {300, 2}};
    case Part::atomic_unit: return {{1500, 13}, {1100, 11}};
    case Part::unit_byte: return {{7.9, 0.048}, {12, 0.083}};
    case Part::aligner_byte: return {{11, 0.05}, {18, 0.062}};
    case Part::acknowledger: return {{360, 3.4}, {350, 3.6}};
    case Part::cache: return {{360, 2.5}, {330, 3.2}};
    case Part::interconnect: return {{1500, 88}, {3600, 38}};
    case Part::interconnect_port: return {{150, 0.78}, {210, 0.95}};
    case Part::constant_cache: return {{720, 15}, {1100, 16}};
    case Part::constant_port: return {{300, 8.4}, {520, 8}};
    case Part::port_bit: return {{0.91}, {0.5}};
    case Part::pumped_block: return {{1.1}, {2.3}};
    case Part::arbiter_bit: return {{2.4}, {1.7}};
    case Part::stage: return {{22}, {27}};
    case Part::loop: return {{68, 0.51}, {81, 0.48}};
    case Part::barrier: return {{130, 2.2}, {130, 2}};
    case Part::channel: return {{20}, {19}};
    case Part::compute_unit: return {{230, 0.99}, {280, 0.97}};
    case Part::dispatcher: return {{540, 1}, {610, 0.98}};
    case Part::count: break;
  }
  return {};
}

}  // namespace triveni::fpga
