#include "models/gpu/watchdog.hpp"

#include <fmt/format.h>

namespace triveni::gpu {

void Watchdog::start() {
  context_.gpu.schedule(look_, context_.gpu.now() + context_.clock.time(context_.parameters.spin_limit));
}

// After one period without a change, every wavefront probes its loop during the next.
void Watchdog::look() {
  start();
  const bool was_probing = probing_;
  probing_ = std::exchange(changes_seen_, context_.changes) == context_.changes;
  if (!probing_) return;
  const std::vector<Wave*> waves = live_waves();
  // A wavefront at a barrier may be passing through, in a loop that is getting somewhere; then so are its siblings.
  const bool stuck = was_probing && std::ranges::all_of(waves, [](const Wave* wave) {
                       return wave->probe.spinning || (wave->waits_at_barrier && wave->probe.pc == 0);
                     });
  for (Wave* wave : waves) {
    wave->was_spinning = wave->probe.spinning;
    wave->probe.arm();
  }
  if (stuck && alarm_) alarm_();
}

std::vector<Wave*> Watchdog::live_waves() const {
  std::vector<Wave*> waves;
  for (ComputeUnit& unit : units_) {
    for (Wave& wave : unit.slots()) {
      if (wave.kernel != nullptr) waves.push_back(&wave);
    }
  }
  return waves;
}

// Wavefronts that wait for the same thing share a line.
std::string Watchdog::describe() const {
  constexpr std::size_t most_lines = 8;
  std::map<std::string, std::vector<const Wave*>> alike;
  for (const Wave* wave : live_waves()) {
    std::string what = fmt::format("waiting at the barrier {}", wave->place(wave->issued_pc, context_));
    if (wave->was_spinning) {
      what = fmt::format("spinning {}",
                         wave->place(wave->last_access ? wave->last_access->pc : wave->issued_pc, context_));
      if (wave->last_access) what += fmt::format(" after accessing address {:#x}", wave->last_access->address);
    }
    alike[fmt::format("kernel '{}' {}", wave->kernel->launch.record.name, what)].push_back(wave);
  }
  std::string text;
  std::size_t lines = 0;
  for (const auto& [what, waves] : alike) {
    if (lines++ == most_lines) return text + fmt::format("  and {} more such lines\n", alike.size() - most_lines);
    const Wave& first = *waves.front();
    text += fmt::format("  {}: wavefront {} of work-group ({}) on compute unit {}{}\n", what, first.index_in_group,
                        fmt::join(first.group->id, ", "), first.unit,
                        waves.size() > 1 ? fmt::format(", and {} more", waves.size() - 1) : "");
  }
  return text;
}

}  // namespace triveni::gpu
