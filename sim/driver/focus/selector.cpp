#include "sim/driver/focus/selector.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "sim/core/error.hpp"

namespace triveni::driver {
namespace {

bool fits(const std::string& pattern, const std::string& name) {
  return pattern == name || fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
}

}  // namespace

bool NameFilter::matches(const std::string& name) {
  const auto [answer, is_new] = answers_.try_emplace(name);
  if (is_new) answer->second = std::ranges::any_of(patterns_, [&](const auto& pattern) { return fits(pattern, name); });
  return answer->second;
}

void NameFilter::remark(std::string_view what, std::vector<std::string>& remarks) const {
  std::vector<std::string> names;
  names.reserve(answers_.size());
  for (const auto& [name, answer] : answers_) names.push_back(name);
  for (const std::string& pattern : patterns_) {
    if (std::ranges::any_of(names, [&](const std::string& name) { return fits(pattern, name); })) continue;
    const std::string hint =
        names.empty() ? "the program had none" : fmt::format("did you mean '{}'?", nearest(pattern, names));
    remarks.push_back(fmt::format("no {} matches '{}'; {}", what, pattern, hint));
  }
}

Selector::Selector(Simulation& simulation, const Selection& selection)
    : simulation_(simulation), selection_(selection) {
  simulation_.set_mode(Mode::functional);
}

void Selector::follow(const Marker& mark, OpenRegions& open) {
  if (mark.region.empty() || !regions_.matches(mark.region)) return;
  if (mark.begins) {
    open.insert(mark.region);
  } else {
    open.extract(mark.region);
  }
}

// A launch starts before the host has heard of the mark in front of it, so the order of enqueuing must decide.
void Selector::submitted(CommandId id, const Command& command) {
  if (const auto* mark = std::get_if<Marker>(&command.work)) follow(*mark, open_for_host_);
  if (!open_for_host_.empty() && std::holds_alternative<Launch>(command.work)) in_region_.insert(id);
}

// For the host's own code in a region.
void Selector::passed(const Marker& mark) {
  if (!regions_.matches(mark.region)) return;
  follow(mark, open_for_devices_);
  simulation_.set_mode(open_for_devices_.empty() && keepers_ == 0 ? Mode::functional : Mode::cycle);
}

bool Selector::is_named(CommandId id, const std::string& name) {
  const bool in_region = id == 0 ? !open_for_devices_.empty() : in_region_.erase(id) != 0;
  return (selection_.kernels.empty() || kernels_.matches(name)) && (selection_.regions.empty() || in_region);
}

bool Selector::is_in_range(std::uint64_t number) const {
  const auto holds_it = [&](const Interval& range) { return range.holds(number); };
  return selection_.launches.empty() || std::ranges::any_of(selection_.launches, holds_it);
}

// Names and regions cannot be seen coming, but programs loop.
bool Selector::precedes_a_choice(std::uint64_t number) const {
  const auto is_near = [&](std::uint64_t here, std::uint64_t there) {
    return here < there && there - here <= selection_.warm_up;
  };
  const auto starts_soon = [&](const Interval& range) { return is_near(number, range.first); };
  const auto ends_soon = [&](std::uint64_t gap) {
    return is_near(since_named_, gap) && is_in_range(number + gap - since_named_);
  };
  return std::ranges::any_of(selection_.launches, starts_soon) || std::ranges::any_of(last_gaps_, ends_soon);
}

Selector::Decision Selector::decide(CommandId id, const std::string& name) {
  constexpr std::size_t remembered_gaps = 4;
  const std::uint64_t number = taken_up_++;
  const bool named = is_named(id, name);
  const bool chosen = named && is_in_range(number);
  const bool is_warm = warm_streak_ >= std::min(selection_.warm_up, number);
  const bool keeps = chosen || precedes_a_choice(number);
  keepers_ += keeps ? 1 : 0;
  simulation_.set_mode(keepers_ > 0 ? Mode::cycle : Mode::functional);
  warm_streak_ = keepers_ > 0 ? warm_streak_ + 1 : 0;

  if (chosen && !is_warm && !first_cold_) first_cold_ = number;
  if (named && since_named_ > 0) last_gaps_.push_back(since_named_);
  if (last_gaps_.size() > remembered_gaps) last_gaps_.pop_front();
  since_named_ = named ? 0 : since_named_ + 1;
  return {chosen && is_warm ? Timing::timed : keeps ? Timing::warm_up : Timing::fast_forwarded, keeps};
}

std::unique_ptr<LaunchGuide> Selector::take_up_on_gpu(CommandId id, KernelLaunch& launch) {
  Decision decision = decide(id, simulation_.locate(launch.packet.kernel_object).kernel);
  decision.on_gpu = &launch;
  running_[&launch.record] = decision;
  return nullptr;
}

void Selector::take_up_elsewhere(CommandId id, const Launch& launch) {
  starting_.emplace_back(launch.kernel, decide(id, launch.kernel));
}

void Selector::kernel_started(const KernelRecord& kernel) {
  Decision& decision = running_[&kernel];
  const auto known = std::ranges::find(starting_, kernel.name, &decltype(starting_)::value_type::first);
  if (decision.on_gpu == nullptr && known != starting_.end()) {
    decision = known->second;
    starting_.erase(known);
  }
  const Mode mode = decision.on_gpu != nullptr ? decision.on_gpu->mode : simulation_.mode();
  if (decision.timing == Timing::fast_forwarded && mode == Mode::cycle) decision.timing = Timing::warm_up;
  ++count_of(decision.timing);
  if (decision.timing == Timing::timed) timed_.open();
}

void Selector::kernel_finished(const KernelRecord& kernel) {
  const Decision decision = running_.extract(&kernel).mapped();
  keepers_ -= decision.keeps_cycle_level ? 1 : 0;
  if (decision.timing == Timing::timed) timed_.close();
}

Timing Selector::timing_of(const KernelRecord& kernel) const { return running_.at(&kernel).timing; }

std::vector<std::string> Selector::remarks() {
  std::vector<std::string> remarks;
  kernels_.remark("kernel", remarks);
  regions_.remark("region", remarks);
  for (const Interval& range : selection_.launches) {
    if (range.first < taken_up_) continue;
    remarks.push_back(
        fmt::format("there is no launch {}; the program made {}, numbered from 0", range.first, taken_up_));
  }
  if (count_of(Timing::timed) == 0) {
    remarks.push_back(first_cold_ ? fmt::format("no launch was timed, as the chosen ones served as the warm-up; "
                                                "choose them by number, from launch {}, to warm up ahead of them",
                                                *first_cold_)
                                  : "no launch was timed");
  }
  return remarks;
}

void Selector::conclude(nlohmann::ordered_json& file) {
  while (timed_.depth() > 0) timed_.close();
  file["selection"] = {
      {"time_meaning",
       "time_ns includes the nominal time of fast-forwarded work, and says nothing about the machine's speed; "
       "timed_ns is the time in which a timed launch ran"},
      {"timed_ns", timed_.time() / nanosecond},
      {"timed_launches", count_of(Timing::timed)},
      {"warm_up_launches", count_of(Timing::warm_up)},
      {"fast_forwarded_launches", count_of(Timing::fast_forwarded)},
      {"remarks", remarks()},
      {"energy", timed_.energy()},
      {"counters", timed_.counters()}};
}

}  // namespace triveni::driver
