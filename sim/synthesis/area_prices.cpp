// What each part costs, in ALMs, RAM blocks and DSP blocks.

#include "sim/synthesis/area.hpp"

namespace triveni::fpga {

Resources price_of(Part part, Family family) {
  const auto by_family = [&](const Resources& stratix_v, const Resources& arria_10) {
    return family == Family::stratix_v ? stratix_v : arria_10;
  };
  switch (part) {
    case Part::logic_bit: return {0.25};
    case Part::adder_bit: return {0.5};
    case Part::multiplier: return {4, 0, 0.5};
    case Part::divider: return {200, 5, 5};
    case Part::float_adder: return {400};
    case Part::hard_float_adder: return {10, 0, 1};
    case Part::float_multiplier: return by_family({100, 0, 1}, {10, 0, 1});
    case Part::float_comparator: return {40};
    case Part::float_divider: return {170, 5, 5};
    case Part::square_root: return {130, 3, 2};
    case Part::float_converter: return {110};
    case Part::exponential: return {190, 3, 6};
    case Part::register_bit: return {0.25};
    case Part::carry_bit: return {0.5};
    case Part::staging_bit: return {0.5};
    case Part::passing_bit: return {0.5};
    case Part::constant_port: return {600, 8};
    case Part::fifo_bit: return {0.8};
    case Part::ram_block: return {10, 1};
    case Part::burst_load: return {700, 13};
    case Part::burst_store: return {700, 17};
    case Part::streaming_load: return {500, 13};
    case Part::pipelined_unit: return {300, 2};
    case Part::atomic_unit: return {1500, 13};
    case Part::unit_byte: return {10};
    case Part::aligner_byte: return {20};
    case Part::acknowledger: return {500, 4};
    case Part::cache: return {900, 2};
    case Part::interconnect_port: return {400, 2};
    case Part::constant_cache: return {1500, 16};
    case Part::port_bit: return {1};
    case Part::arbiter_bit: return {2};
    case Part::loop: return {100};
    case Part::barrier: return {100, 2};
    case Part::channel: return {20};
    case Part::compute_unit: return {300};
    case Part::dispatcher: return {900};
    case Part::count: break;
  }
  return {};
}

}  // namespace triveni::fpga
