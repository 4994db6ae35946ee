// What each part costs in ALMs, RAM blocks and DSP blocks: on Stratix V, and on Arria 10.
// docs/fpga-area.md says how these were fitted to built designs, and which are assumed.

#include "sim/synthesis/area.hpp"

namespace triveni::fpga {

ByFamily<Resources> price_of(Part part) {
  switch (part) {
    case Part::logic_bit: return {{1.1}, {0.52}};
    case Part::adder_bit: return {{0.64}, {0.69}};
    case Part::multiplier: return {{4, 0, 0.5}, {4, 0, 0.5}};
    case Part::constant_multiplier: return {{11, 0, 0.99}, {8.1, 0, 0.32}};
    case Part::divider: return {{300, 5, 5}, {820, 5, 5}};
    case Part::float_adder: return {{290}, {530}};
    case Part::hard_float_adder: return {{10, 0, 1}, {9.1, 0, 1}};
    case Part::float_multiplier: return {{70, 0, 1}, {9.7, 0, 1}};
    case Part::float_comparator: return {{40}, {40}};
    case Part::float_divider: return {{170, 5, 5}, {160, 5, 5}};
    case Part::square_root: return {{130, 3, 2}, {130, 3, 2}};
    case Part::float_converter: return {{110}, {200}};
    case Part::exponential: return {{190, 3, 6}, {330, 3, 6}};
    case Part::register_bit: return {{0.68}, {0.38}};
    case Part::carry_bit: return {{0.45}, {0.47}};
    case Part::staging_bit: return {{0.63}, {0.52}};
    case Part::passing_bit: return {{0.77}, {0.76}};
    case Part::looping_bit: return {{1.2}, {3.3}};
    case Part::barrier_bit: return {{5.4}, {5.4}};
    case Part::fifo_bit: return {{3.3}, {1}};
    case Part::fifo_block: return {{16, 1}, {12, 1}};
    case Part::ram_block: return {{0.99, 1}, {1.8, 1}};
    case Part::burst_load: return {{620, 9.3}, {320, 9.6}};
    case Part::burst_store: return {{420, 6.3}, {780, 12}};
    case Part::streaming_load: return {{270, 7.9}, {450, 15}};
    case Part::pipelined_unit: return {{300, 2}, {300, 2}};
    case Part::atomic_unit: return {{1500, 13}, {1100, 9.6}};
    case Part::unit_byte: return {{8.4, 0.045}, {11, 0.1}};
    case Part::aligner_byte: return {{12, 0.047}, {18, 0.066}};
    case Part::acknowledger: return {{360, 3.4}, {310, 3.4}};
    case Part::cache: return {{370, 2.4}, {330, 3.2}};
    case Part::interconnect: return {{1400, 81}, {4200, 36}};
    case Part::interconnect_port: return {{160, 0.77}, {180, 0.92}};
    case Part::constant_cache: return {{700, 15}, {1100, 15}};
    case Part::constant_port: return {{380, 8.1}, {540, 7.8}};
    case Part::port_bit: return {{0.76}, {0.53}};
    case Part::pumped_block: return {{1}, {2.4}};
    case Part::arbiter_bit: return {{2.4}, {2.4}};
    case Part::stage: return {{21}, {25}};
    case Part::loop: return {{65, 0.52}, {76, 0.46}};
    case Part::barrier: return {{130, 2.1}, {130, 2}};
    case Part::channel: return {{20}, {19}};
    case Part::compute_unit: return {{220, 0.99}, {280, 0.96}};
    case Part::dispatcher: return {{520, 1}, {610, 0.96}};
    case Part::count: break;
  }
  return {};
}

}  // namespace triveni::fpga
