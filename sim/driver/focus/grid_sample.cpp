#include "sim/driver/focus/grid_sample.hpp"

#include <algorithm>
#include <cmath>

#include "sim/driver/focus/plan.hpp"

namespace triveni::driver {

GridSample::GridSample(std::uint64_t groups, std::uint64_t count) : groups_(groups) {
  count = std::min(count, groups);
  if (count > 0) add_run(groups - count, count);
}

GridSample::GridSample(std::uint64_t groups, const Design& design) : GridSample(groups, groups) {
  design_ = design;
  in_lead_ = design.share < 1;
}

void GridSample::place_windows() {
  constexpr std::size_t most_windows = 64;
  const std::uint64_t load = design_.load;
  const std::uint64_t lead = started_;
  // More windows follow the grid better, and longer ones disturb the caches less.
  const auto count = std::clamp<std::size_t>(1.2 * std::sqrt(budget() / load), design_.fewest_windows, most_windows);
  // A window of one load has hardly settled, so a long lead must not shorten them that far.
  const std::uint64_t shortest = std::clamp<std::uint64_t>(budget() / count, load, 2 * load);
  const std::uint64_t length = std::max(shortest, (budget() - std::min(budget(), lead + load)) / count);
  const std::uint64_t before_tail = lead + count * length;
  // Windows are less accurate than a whole launch, so they must save more where that is nearly affordable.
  if (before_tail + load > groups_ * (design_.share < 0.25 ? 2 : 1) / 3) return;
  // Whole loads are left out, so that the last one is as full as it would have been.
  const std::uint64_t tail = load + (groups_ - before_tail) % load;
  // A group's time depends on those that start before it, and somewhat less on those after it.
  const std::uint64_t margin = std::min((length - load) / 4, load / 2);
  const std::uint64_t warm_up = load / 2 + margin;
  shortness_ = static_cast<double>(load) / length;

  runs_.clear();
  size_ = 0;
  add_run(0, lead);
  const double gap = static_cast<double>(groups_ - before_tail - tail) / (count - 1);
  for (std::size_t index = 0; index < count; ++index) {
    // Evenly spaced windows could fall in step with the grid's rows.
    const double shift = index == 0 || index == count - 1 ? 0 : (jitter(design_.seed, index) - 0.5) / 2;
    const std::uint64_t first = lead + index * length + std::llround((index + shift) * gap);
    windows_.push_back({{first + warm_up, first + length - margin}, first + length, size_ + warm_up});
    add_run(first, length);
  }
  add_run(groups_ - tail, tail);
}

void GridSample::add_run(std::uint64_t first, std::uint64_t count) {
  size_ += count;
  if (runs_.empty() || runs_.back().end != first) runs_.push_back({first, first});
  runs_.back().end += count;
}

std::uint64_t GridSample::next_inside(std::uint64_t group) const {
  const auto run = std::ranges::upper_bound(runs_, group, {}, &Run::end);
  return run == runs_.end() ? groups_ : std::max(group, run->first);
}

std::uint64_t GridSample::next_outside(std::uint64_t group) const {
  const auto run = std::ranges::upper_bound(runs_, group, {}, &Run::end);
  return run != runs_.end() && run->first <= group ? run->end : group;
}

void GridSample::note_start(Time time) {
  for (Window& window : windows_) {
    const auto measures = [&](std::uint64_t order) {
      return order - window.order < window.groups.end - window.groups.first;
    };
    if (measures(started_)) window.time -= static_cast<double>(time);
    if (measures(started_ - design_.load)) window.time += static_cast<double>(time);
  }
  ++started_;
  if (in_lead_ && started_ >= std::max(design_.load, budget() / 8) && time >= design_.lead) {
    in_lead_ = false;
    place_windows();
  }
}

GridSample::Rest GridSample::rest() const {
  if (windows_.empty()) return {};
  const auto middle_of = [](std::uint64_t first, std::uint64_t end) { return static_cast<double>(first + end) / 2; };
  Series series;
  for (const auto& [groups, end, order, time] : windows_) {
    series.add_sample(middle_of(groups.first, groups.end), groups.end - groups.first, time / design_.load);
    const std::uint64_t next = next_inside(end);
    if (next > end) series.add_untimed(middle_of(end, next), next - end);
  }
  const std::vector<Series::Sample>& samples = series.samples();
  const auto [least, most] = std::ranges::minmax(samples, {}, &Series::Sample::rate);
  // No variation shows what is wrong with all windows alike: each loses the lines of the groups before it, and the GPU
  // may not have settled. The figures cover what full runs have shown.
  const double bias = 0.015 + 0.1 * shortness_ * shortness_;
  Rest rest{series.total(), series.spread(), bias * series.total(), most.rate < 1.5 * least.rate};
  // Some of a short window's time is its neighbour's, which counts if the work grows or shrinks along the grid.
  const double blur = shortness_ * shortness_ / 4;
  const double gap = static_cast<double>(groups_ - size_) / (windows_.size() - 1);
  rest.spread.standard_error += blur * gap * std::abs(samples.back().rate - samples.front().rate) / 2;
  return rest;
}

}  // namespace triveni::driver
