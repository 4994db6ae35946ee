#include "models/gpu/work.hpp"

#include <fmt/format.h>

#include <boost/container_hash/hash.hpp>

namespace triveni::gpu {
namespace {

template <typename Range>
std::size_t hash_of(const Range& range) {
  const auto bytes = std::as_bytes(std::span(range));
  return std::hash<std::string_view>{}({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

}  // namespace

Triple Kernel::size_of_group(const Triple& id) const {
  Triple size{};
  for (std::size_t axis = 0; axis < size.size(); ++axis) {
    const std::uint32_t whole = launch.packet.group[axis];
    size[axis] = std::min(whole, launch.packet.grid[axis] - id[axis] * whole);
  }
  return size;
}

void SpinProbe::sample(const gcn::Wavefront& state) {
  if (pc != 0 && pc != state.pc) return;
  std::size_t current = hash_of(state.scalars);
  boost::hash_combine(current, hash_of(state.vectors));
  boost::hash_combine(current, hash_of(state.lds));
  // Against the first sample, since a loop's values may take a few rounds to repeat.
  spinning = pc != 0 && current == fingerprint;
  if (pc == 0) fingerprint = current;
  pc = state.pc;
  tries_left = spinning ? 0 : tries_left - 1;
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
