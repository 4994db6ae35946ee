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

Resources whole(const Resources& area) {
  return {std::ceil(area.alms), std::ceil(area.ram_blocks), std::ceil(area.dsps)};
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
  consider("channels and the constant cache", shared_bill_of(design));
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
  design.area = target.board_interface;
  design.area += whole(shared_bill_of(design).price(target.family));
  for (Circuit& circuit : design.circuits) {
    circuit.area = whole(bill_of(circuit, target.family).price(target.family));
    design.area += circuit.area;
  }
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
      "the design does not fit the FPGA:{}\nUnroll less, ask for fewer lanes or compute units, or choose a larger "
      "chip.",
      shortages);
}

}  // namespace triveni::fpga
