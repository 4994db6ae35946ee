#include "models/gpu/watchdog.hpp"

#include <fmt/format.h>

namespace triveni::gpu {

void Watchdog::start() {
  context_.gpu.schedule(look_, context_.gpu.now() + context_.clock.time(context_.parameters.spin_limit));
}

void Watchdog::stop() {
  context_.gpu.core().cancel(look_);
  report_.clear();
}

// While nothing changes, periods of taking snapshots and of watching for them to repeat take turns.
void Watchdog::look() {
  start();
  const bool quiet = std::exchange(changes_seen_, context_.changes) == context_.changes;
  if (!quiet && quiet_periods_ == 0) return;
  quiet_periods_ = quiet ? quiet_periods_ + 1 : 0;
  const std::vector<Wave*> waves = live_waves();
  if (!quiet) {
    for (Wave* wave : waves) wave->probe.stop();
  } else if (quiet_periods_ % 2 == 0) {
    for (Wave* wave : waves) wave->probe.watch_for_repeat();
  } else {
    if (quiet_periods_ > 1 && all_stuck(waves) && !alarms_.empty()) {
      report_ = describe(waves);
      for (const auto& alarm : alarms_) alarm(snapshots_at_);
    }
    snapshots_at_ = context_.gpu.now();
    for (Wave* wave : waves) wave->probe.take_snapshot();
  }
}

// One at a barrier may only be passing through, but then those it waits for are getting somewhere too.
bool Watchdog::all_stuck(const std::vector<Wave*>& waves) const {
  const auto spins = [](const Wave* wave) { return wave->probe.saw_repeat(); };
  const auto waits = [&](const Wave* wave) { return spins(wave) || wave->waits_at_barrier || starves(*wave); };
  return std::ranges::any_of(waves, spins) && std::ranges::all_of(waves, waits);
}

bool Watchdog::starves(const Wave& wave) const {
  return units_[wave.unit].starves(wave, context_.clock.cycle_at(snapshots_at_));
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
std::string Watchdog::describe(const std::vector<Wave*>& waves) const {
  constexpr std::size_t most_lines = 8;
  std::map<std::string, std::vector<const Wave*>> alike;
  for (const Wave* wave : waves) {
    std::string what = fmt::format("{} {}", wave->waits_at_barrier ? "waiting at the barrier" : "never given a turn",
                                   Wave::place(wave->issued_pc, context_));
    if (wave->probe.saw_repeat()) {
      what = fmt::format("spinning {}",
                         Wave::place(wave->last_access ? wave->last_access->pc : wave->issued_pc, context_));
      if (wave->last_access) what += fmt::format(" after accessing address {:#x}", wave->last_access->address);
    }
    alike[fmt::format("kernel '{}' {}", wave->kernel->launch.record.name, what)].push_back(wave);
  }
  std::string text;
  std::size_t lines = 0;
  for (const auto& [what, members] : alike) {
    if (lines++ == most_lines) return text + fmt::format("  and {} more such lines\n", alike.size() - most_lines);
    const Wave& first = *members.front();
    text += fmt::format("  {}: wavefront {} of work-group ({}) on compute unit {}{}\n", what, first.index_in_group,
                        fmt::join(first.group->id, ", "), first.unit,
                        members.size() > 1 ? fmt::format(", and {} more", members.size() - 1) : "");
  }
  return text;
}

}  // namespace triveni::gpu
