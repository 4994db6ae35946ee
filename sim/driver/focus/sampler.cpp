#include "sim/driver/focus/sampler.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

#include "sim/core/model.hpp"
#include "sim/driver/focus/grid_sample.hpp"
#include "sim/driver/focus/tally.hpp"
#include "sim/isa/wavefront.hpp"

namespace triveni::driver {
namespace {

// Whether a counter is of the model with this interface, or of one below it.
template <typename Interface>
bool belongs_to(const std::string& counter, const Simulation& simulation) {
  const auto* model = dynamic_cast<const Model*>(simulation.find<Interface>());
  return model != nullptr && counter.starts_with(model->key_of(""));
}

// About as long as streaming takes to fill the largest cache on the GPU's way to memory.
Time time_to_fill_caches(Simulation& simulation) {
  constexpr Time time_per_byte = 100;  // 10 GB/s
  std::uint64_t bytes = 0;
  for (const auto& [key, parameter] : simulation.settings().parameters()) {
    if (!key.ends_with(".size") || belongs_to<x86::Processor>(key, simulation)) continue;
    if (!simulation.counters().contains(key.substr(0, key.rfind('.')) + ".evictions")) continue;
    bytes = std::max(bytes, parse_quantity(parameter.value, Unit::bytes));
  }
  return bytes * time_per_byte;
}

}  // namespace

// A launch whose results are needed also has a functional pass, over the groups that are not timed. That comes after a
// sample, which wants the caches as they were, and before a warm-up, which is to leave them full.
class Sampler::Guide final : public LaunchGuide {
public:
  enum class Role : std::uint8_t { sample, warm_up, neither };

  Guide(Sampler& sampler, Stratum& stratum, std::uint64_t place, Role role, KernelRecord& record)
      : sampler_(sampler), stratum_(stratum), place_(place), role_(role), record_(record) {
    mode_ = must_execute() && role != Role::sample && !warms_up_whole() ? Mode::functional : Mode::cycle;
  }

  Mode mode() const override { return mode_; }
  // So that it is over before its estimated time.
  std::uint64_t haste() const override { return 16; }

  std::uint64_t next_group(std::uint64_t first) override {
    if (!timed_) {
      at_start_ = counter_values(sampler_.simulation_);
      timed_ = choose_groups();
    }
    if (mode_ == Mode::functional) return timed_->next_outside(first);
    if (first > 0) timed_->note_start(now() - record_.start);
    return timed_->next_inside(first);
  }

  std::optional<Time> end_pass() override {
    if (!std::exchange(has_made_a_pass_, true)) {
      if (role_ == Role::sample) measure();
      const bool has_rest = mode_ == Mode::cycle ? !timed_->is_whole() : timed_->size() > 0;
      if (must_execute() && has_rest) {
        mode_ = mode_ == Mode::cycle ? Mode::functional : Mode::cycle;
        return std::nullopt;
      }
    }
    if (role_ == Role::sample) {
      figures_.work = work();
      stratum_.add_sample(place_, figures_, timed_->rest());
    } else {
      figures_ = stratum_.estimate(place_, work());
    }
    const Time end = std::max<Time>(now(), record_.start + std::llround(figures_.time));
    stratum_.charge(end - record_.start);
    if (role_ != Role::sample || !timed_->is_whole()) make_up_the_rest();
    return end;
  }

private:
  Time now() const { return sampler_.simulation_.core().now(); }
  bool must_execute() const { return stratum_.plan().must_execute; }
  bool warms_up_whole() const { return role_ == Role::warm_up && stratum_.warm_up_share() > 0.5; }
  std::uint64_t wavefronts_in_group() const {
    return ceil_div(std::uint64_t{record_.group[0]} * record_.group[1] * record_.group[2], gcn::wavefront_size);
  }

  GridSample choose_groups() const {
    const Plan::Stratum& plan = stratum_.plan();
    const std::uint64_t groups = record_.groups;
    const std::uint64_t load = record_.wavefronts_that_fit / wavefronts_in_group() * sampler_.gpu_.compute_units;
    if (role_ == Role::neither) return {groups, 0};
    if (warms_up_whole()) return {groups, groups};
    if (role_ == Role::warm_up) return {groups, std::max<std::uint64_t>(load, stratum_.warm_up_share() * groups)};
    if (must_execute() && !plan.kernel.may_reorder_groups) return {groups, groups};
    return {groups, {load, plan.share, plan.launches < 4 ? 4U : 3U, sampler_.fill_time_, place_}};
  }

  // Even the smallest launch takes time, which the constant terms stand for.
  double work() const {
    const std::uint64_t slots = sampler_.gpu_.wavefront_slots;
    return must_execute() ? record_.instructions + 10 * slots : record_.groups * wavefronts_in_group() + slots / 2;
  }

  void measure() {
    const GridSample::Rest rest = timed_->rest();
    const auto time = static_cast<double>(now() - record_.start);
    figures_.time = time + rest.time;
    const double scale = rest.is_even ? static_cast<double>(record_.groups) / timed_->size() : figures_.time / time;
    figures_.instructions = record_.instructions * scale;
    std::ranges::transform(counter_values(sampler_.simulation_), at_start_, std::back_inserter(figures_.counters),
                           [&](std::uint64_t after, std::uint64_t before) { return (after - before) * scale; });
  }

  void make_up_the_rest() {
    if (!must_execute()) {
      record_.instructions = std::max<std::uint64_t>(record_.instructions, std::llround(figures_.instructions));
    }
    sampler_.top_up(at_start_, figures_.counters, must_execute());
    sampler_.estimated_.insert(&record_);
    sampler_.kernels_[record_.name].executed += must_execute() ? 1 : 0;
  }

  Sampler& sampler_;
  Stratum& stratum_;
  std::uint64_t place_;
  Role role_;
  KernelRecord& record_;
  Mode mode_;
  bool has_made_a_pass_ = false;
  std::optional<GridSample> timed_;  // once the GPU has said how many groups fit
  std::vector<std::uint64_t> at_start_;
  Figures figures_;
};

Sampler::Sampler(Simulation& simulation, Plan plan)
    : simulation_(simulation),
      gpu_(simulation.find<ComputeDevice>()->properties()),
      fill_time_(time_to_fill_caches(simulation)),
      share_(plan.share),
      launches_(std::move(plan.launches)) {
  for (Plan::Stratum& stratum : plan.strata) strata_.emplace_back(std::move(stratum), fill_time_);
  for (const auto& [name, counter] : simulation.counters()) {
    const bool goes_on = belongs_to<x86::Processor>(name, simulation) || belongs_to<CopyEngine>(name, simulation) ||
                         belongs_to<x86::ThreadScheduler>(name, simulation) ||
                         belongs_to<QueueProcessor>(name, simulation);
    const bool is_functional =
        name.ends_with("instructions") || name.ends_with(".wavefronts") || name.ends_with("_lanes");
    // Observers only read the counters, which is why they are constant there.
    counters_.emplace_back(const_cast<Counter*>(counter.members.front()), goes_on         ? CounterKind::never
                                                                          : is_functional ? CounterKind::if_skipped
                                                                                          : CounterKind::always);
  }
}

std::unique_ptr<LaunchGuide> Sampler::take_up_on_gpu(CommandId id, KernelLaunch& launch) {
  const auto planned = std::ranges::lower_bound(launches_, id, {}, &Plan::Launch::command);
  if (planned == launches_.end() || planned->command != id) return nullptr;
  Stratum& stratum = strata_[planned->stratum];
  const std::uint64_t place = stratum.take_up();
  const bool warms_up = planned->warms_up && !strata_[*planned->warms_up].is_long();
  using enum Guide::Role;
  return std::make_unique<Guide>(*this, stratum, place,
                                 stratum.is_sample(place) ? sample
                                 : warms_up               ? warm_up
                                                          : neither,
                                 launch.record);
}

void Sampler::top_up(const std::vector<std::uint64_t>& before, const std::vector<double>& changes, bool was_executed) {
  const std::vector<std::uint64_t> values = counter_values(simulation_);
  for (std::size_t index = 0; index < counters_.size(); ++index) {
    const auto [counter, kind] = counters_[index];
    if (kind == CounterKind::never || (kind == CounterKind::if_skipped && was_executed)) continue;
    const std::uint64_t wanted = before[index] + std::llround(changes[index]);
    *counter += wanted - std::min(wanted, values[index]);
  }
}

Timing Sampler::timing_of(const KernelRecord& kernel) const {
  return estimated_.contains(&kernel) ? Timing::estimated : Timing::timed;
}

void Sampler::kernel_finished(const KernelRecord& kernel) {
  KernelSummary& summary = kernels_[kernel.name];
  ++summary.launches;
  summary.estimated += estimated_.erase(&kernel);
  summary.time += kernel.end - kernel.start;
}

// The errors of strata add up, since a loop's kernels are sampled in the same rounds.
void Sampler::conclude(nlohmann::ordered_json& file) {
  const auto in_nanoseconds = [](double time) { return static_cast<std::uint64_t>(std::ceil(time / nanosecond)); };
  if (std::ranges::any_of(kernels_, [](const auto& kernel) { return kernel.second.estimated > 0; })) {
    for (const Stratum& stratum : strata_) kernels_[stratum.plan().kernel.name].error += stratum.error();
  }
  KernelSummary all;
  nlohmann::ordered_json kernels = nlohmann::ordered_json::array();
  for (const auto& [name, kernel] : kernels_) {
    all.launches += kernel.launches;
    all.estimated += kernel.estimated;
    all.executed += kernel.executed;
    all.error += kernel.error;
    kernels.push_back({{"name", name},
                       {"launches", kernel.launches},
                       {"estimated_launches", kernel.estimated},
                       {"executed_launches", kernel.executed},
                       {"time_ns", kernel.time / nanosecond},
                       {"error_ns", in_nanoseconds(kernel.error)}});
  }
  file["estimate"] = {
      {"time_meaning", "time_ns and the counters are estimated from samples; the true time is time_ns +- error_ns"},
      {"error_ns", in_nanoseconds(all.error)},
      {"confidence", 0.95},
      {"share", share_},
      {"simulated_launches", all.launches - all.estimated},
      {"estimated_launches", all.estimated},
      {"executed_launches", all.executed},
      {"kernels", kernels}};
}

}  // namespace triveni::driver
