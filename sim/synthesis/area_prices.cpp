// What each part costs in ALMs, RAM blocks and DSP blocks: on Stratix V, and on Arria 10.
// docs/fpga-area.md says how these were fitted to built designs, and which are assumed.

#include "sim/synthesis/area.hpp"

namespace triveni::fpga {

ByFamily<Resources> price_of(Part part) {
  switch (part) {
    case Part::logic_bit: return {{1.1}, {0.44}};
    case Part::adder_bit: return {{0.67}, {0.68}};
    case Part::multiplier: return {{4, 0, 0.5}, {4, 0, 0.5}};
    case Part::constant_multiplier: return {{11, 0, 0.99}, {8.1, 0, 0.32}};
    case Part::divider: return {{1200}, {2200}};
    case Part::float_adder: return {{260}, {530}};
    case Part::hard_float_adder: return {{10, 0, 1}, {8.9, 0, 1}};
    case Part::float_multiplier: return {{68, 0, 1}, {9.7, 0, 1}};
    case Part::float_comparator: return {{40}, {40}};
    case Part::float_divider: return {{170, 5, 5}, {160, 5, 5}};
    case Part::square_root: return {{130, 3, 2}, {130, 3, 2}};
    case Part::float_converter: return {{110}, {210}};
    case Part::exponential: return {{190, 3, 6}, {360, 3, 6}};
    case Part::register_bit: return {{0.58}, {0.34}};
    case Part::carry_bit: return {{0.48}, {0.47}};
    case Part::staging_bit: return {{0.69}, {0.51}};
    case Part::passing_bit: return {{0.7}, {0.62}};
    case Part::looping_bit: return {{1.8}, {3.9}};
    case Part::barrier_bit: return {{8.2}, {8.2}};
    case Part::fifo_bit: return {{2.3}, {0.92}};
    case Part::fifo_block: return {{17, 1}, {11, 1}};
    case Part::ram_block: return {{1, 1}, {1.8, 1}};
    case Part::burst_load: return {{670, 9.3}, {320, 11}};
    case Part::burst_store: return {{420, 6.3}, {720, 11}};
    case Part::streaming_load: return {{250, 7.9}, {450, 14}};
    case Part::pipelined_unit: return {{300, 2}, {300, 2}};
    case Part::atomic_unit: return {{1500, 13}, {1100, 9.9}};
    case Part::unit_byte: return {{8.2, 0.045}, {11, 0.1}};
    case Part::aligner_byte: return {{11, 0.047}, {17, 0.066}};
    case Part::acknowledger: return {{350, 3.4}, {300, 3.3}};
    case Part::cache: return {{350, 2.5}, {330, 3.1}};
    case Part::interconnect: return {{1400, 87}, {4100, 38}};
    case Part::interconnect_port: return {{160, 0.76}, {180, 0.93}};
    case Part::constant_cache: return {{690, 16}, {1100, 15}};
    case Part::constant_port: return {{290, 8.9}, {540, 7.9}};
    case Part::port_bit: return {{0.84}, {0.52}};
    case Part::pumped_block: return {{1.1}, {2.2}};
    case Part::arbiter_bit: return {{2.4}, {2.2}};
    case Part::stage: return {{21}, {26}};
    case Part::loop: return {{67, 0.52}, {78, 0.47}};
    case Part::barrier: return {{130, 2.1}, {120, 2.2}};
    case Part::channel: return {{20}, {19}};
    case Part::compute_unit: return {{230, 0.99}, {280, 0.97}};
    case Part::dispatcher: return {{530, 1}, {620, 0.96}};
    case Part::count: break;
  }
  return {};
}

}  // namespace triveni::fpga
