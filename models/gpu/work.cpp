#include "models/gpu/work.hpp"

#include <fmt/format.h>

namespace triveni::gpu {

Triple Kernel::size_of_group(const Triple& id) const {
  Triple size{};
  for (std::size_t axis = 0; axis < size.size(); ++axis) {
    const std::uint32_t whole = launch.packet.group[axis];
    size[axis] = std::min(whole, launch.packet.grid[axis] - id[axis] * whole);
  }
  return size;
}

void Kernel::pass_over_groups() {
  if (launch.guide == nullptr) return;
  std::uint64_t index = launch.guide->next_group(groups_started);
  launch.record.groups_done += index - groups_started;
  groups_started = index;
  for (std::size_t axis = 0; axis < next_group.size(); ++axis) {
    next_group[axis] = index % group_counts[axis];
    index /= group_counts[axis];
  }
}

std::uint32_t Kernel::take_scratch_place() {
  if (free_scratch_places.empty()) return scratch_places_used++;
  const std::uint32_t place = free_scratch_places.back();
  free_scratch_places.pop_back();
  return place;
}

void Wave::report_issue(const Context& context) const {
  const InstructionRecord record{context.gpu.now(), kernel->launch.record, unit, slot, group->id,
                                 state.pc,          state.exec()};
  for (Observer* observer : context.instruction_observers) observer->instruction_issued(record);
}

std::string Wave::place(Address pc, const Context& context) {
  const std::string source = context.gpu.simulation().locate(pc).source;
  return source.empty() ? fmt::format("at pc {:#x}", pc) : "at " + source;
}

void Wave::blame(const Error& error, const Context& context) const {
  const auto* fault = dynamic_cast<const AccessFault*>(&error);
  const unsigned lane = fault != nullptr ? fault->lane : std::countr_zero(state.exec()) % gcn::wavefront_size;
  std::uint32_t index = index_in_group * gcn::wavefront_size + lane;
  Triple item{};
  for (std::size_t axis = 0; axis < item.size(); ++axis) {
    item[axis] = group->id[axis] * kernel->launch.packet.group[axis] + index % group->size[axis];
    index /= group->size[axis];
  }
  throw Error("kernel '{}', work-item ({}) in work-group ({}), {}: {}", kernel->launch.record.name,
              fmt::join(item, ", "), fmt::join(group->id, ", "), place(issued_pc, context), error.what());
}

}  // namespace triveni::gpu
