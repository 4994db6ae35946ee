#include "sim/synthesis/estimate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "sim/core/error.hpp"
#include "sim/synthesis/area.hpp"
#include "sim/synthesis/clock.hpp"

namespace triveni::fpga {
namespace {

// In a chip that is over half full, the fitter takes small FIFOs out of the logic while it has RAM blocks for them.
void move_fifos_to_rams(Resources& area, const Target& target) {
  constexpr double crowded = 0.53;
  constexpr double alms_for_a_block = 20;  // two logic blocks have a RAM block's width
  constexpr double share_in_fifos = 0.15;
  const double alms =
      std::min(area.alms - crowded * target.capacity.alms, share_in_fifos * (area.alms - target.board_interface.alms));
  const double blocks = std::floor(std::min(alms / alms_for_a_block, target.capacity.ram_blocks - area.ram_blocks));
  if (blocks > 0) area += Resources{-alms_for_a_block, 1} * blocks;
}

// The blocks whose work the fitter could give to logic.
struct Movable {
  double fifos = 0;
  double constant_multipliers = 0;
  double multipliers = 0;

  void add(const Bill& bill, Family family) {
    for (const auto& [part, count, place] : bill.items) {
      const Resources blocks = price_of(part).of(family) * count;
      if (part != Part::ram_block) fifos += blocks.ram_blocks;
      if (part == Part::constant_multiplier) {
        constant_multipliers += blocks.dsps;
      } else if (part == Part::multiplier || family == Family::stratix_v) {  // Arria 10's floats need their blocks
        multipliers += blocks.dsps;
      }
    }
  }
};

// Only if that makes the design fit. Otherwise it is the blocks that have run out.
void move_blocks_to_logic(Resources& area, const Movable& movable, const Resources& capacity) {
  constexpr double alms_for_a_fifo = 100;
  constexpr double alms_for_a_multiplier = 200;
  constexpr double alms_for_shifts_and_adds = 30;
  const double rams = std::max(0.0, area.ram_blocks - capacity.ram_blocks);
  const double dsps = std::max(0.0, area.dsps - capacity.dsps);
  const double by_constants = std::min(dsps, std::ceil(movable.constant_multipliers));
  const double alms =
      rams * alms_for_a_fifo + by_constants * alms_for_shifts_and_adds + (dsps - by_constants) * alms_for_a_multiplier;
  const bool can_move = rams <= std::ceil(movable.fifos) && dsps - by_constants <= std::ceil(movable.multipliers);
  if (can_move && area.alms + alms <= capacity.alms) area += {alms, -rams, -dsps};
}

// The kernel, or what else, that takes most of a resource, and the line of it that does.
std::string largest_user(const Design& design, double Resources::* resource) {
  const Family family = design.target.family;
  std::string user = "the board's interface";
  double most = design.target.board_interface.*resource;
  Bill largest;
  const auto consider = [&](std::string name, Bill bill) {
    const double used = whole(bill.price(family)).*resource;
    if (used <= most) return;
    user = std::move(name);
    most = used;
    largest = std::move(bill);
  };
  consider("the interconnect and channels", shared_bill_of(design));
  for (const Circuit& circuit : design.circuits) consider("kernel " + circuit.graph.name, bill_of(circuit, family));

  std::string text = fmt::format("{:.0f} go to {}", most, user);
  const std::map<std::uint32_t, Resources> lines = largest.price_by_place(family);
  const auto line = std::ranges::max_element(lines, {}, [&](const auto& entry) { return entry.second.*resource; });
  if (line != lines.end() && line->first != 0) {
    text += fmt::format(", {:.0f} of them at {}", line->second.*resource, design.program.source_of(line->first));
  }
  return text;
}

}  // namespace

void estimate(Design& design) {
  const Target& target = design.target;
  Movable movable;
  design.area = target.board_interface;
  design.area += whole(shared_bill_of(design).price(target.family));
  for (Circuit& circuit : design.circuits) {
    const Bill bill = bill_of(circuit, target.family);
    circuit.area = whole(bill.price(target.family));
    design.area += circuit.area;
    movable.add(bill, target.family);
  }
  move_fifos_to_rams(design.area, target);
  move_blocks_to_logic(design.area, movable, target.capacity);
  design.clock_hertz = target.clock_hertz != 0 ? target.clock_hertz : reachable_hertz(design);
}

void require_fit(const Design& design) {
  std::string shortages;
  for (const auto& [name, resource] : resource_kinds) {
    const double needed = design.area.*resource;
    const double present = design.target.capacity.*resource;
    if (needed <= present) continue;
    shortages += fmt::format("\n  it needs {:.0f} {} and the chip has {:.0f}; {}", needed, name, present,
                             largest_user(design, resource));
  }
  if (shortages.empty()) return;
  throw Error(
      "the design does not fit the FPGA:{}\nUnroll less, ask for fewer lanes or compute units, make arrays smaller, or "
      "choose a larger "
      "chip.",
      shortages);
}

}  // namespace triveni::fpga
