#include "sim/driver/focus/focus.hpp"

#include <nlohmann/json.hpp>

#include "sim/driver/focus/sampler.hpp"
#include "sim/driver/focus/selector.hpp"

namespace triveni::driver {

void Focus::start(const Configuration& configuration) {
  if (configuration.sample_share != 0) {
    policy_ = std::make_unique<Sampler>(
        simulation_, make_plan(take_survey(configuration.workload.target), configuration.sample_share));
  } else if (!configuration.selection.chooses_all()) {
    policy_ = std::make_unique<Selector>(simulation_, configuration.selection);
  }
  std::vector<Observer*>& observers = simulation_.observers().of_kernels;
  observers.push_back(this);
  if (policy_) observers.push_back(policy_.get());
}

void Focus::pass(const Marker& mark) {
  if (mark.region.empty()) return;
  regions_.pass(mark);
  if (policy_) policy_->passed(mark);
}

void Focus::kernel_finished(const KernelRecord& kernel) {
  regions_.note_launch(policy_ ? policy_->timing_of(kernel) : Timing::timed);
}

std::string Focus::json_of(const KernelRecord& kernel) const {
  constexpr std::array names{"timed", "warm_up", "fast_forwarded", "estimated"};
  if (!policy_) return {};
  return fmt::format(R"("timing": "{}", )", names.at(static_cast<std::size_t>(policy_->timing_of(kernel))));
}

std::string Focus::concluding_json() {
  nlohmann::ordered_json file = nlohmann::ordered_json::object();
  regions_.conclude(file);
  if (policy_) policy_->conclude(file);
  std::string text;
  for (const auto& member : file.items()) {
    text += fmt::format("  \"{}\": {},\n", member.key(),
                        member.value().dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
  }
  return text;
}

}  // namespace triveni::driver
