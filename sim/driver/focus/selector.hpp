// Times the chosen launches and fast-forwards the rest, by setting the simulation's mode as each is taken up.
#pragma once

#include <deque>
#include <set>

#include "sim/driver/focus/policy.hpp"
#include "sim/driver/focus/tally.hpp"
#include "sim/system/selection.hpp"

namespace triveni::driver {

// Shell patterns, and the names that they have been tried on.
class NameFilter {
public:
  explicit NameFilter(std::vector<std::string> patterns) : patterns_(std::move(patterns)) {}

  bool matches(const std::string& name);
  // A sentence for each pattern that has matched nothing.
  void remark(std::string_view what, std::vector<std::string>& remarks) const;

private:
  std::vector<std::string> patterns_;
  std::map<std::string, bool> answers_;
};

class Selector final : public Policy {
public:
  Selector(Simulation& simulation, const Selection& selection);

  void submitted(CommandId id, const Command& command) override;
  void passed(const Marker& mark) override;
  std::unique_ptr<LaunchGuide> take_up_on_gpu(CommandId id, KernelLaunch& launch) override;
  void take_up_elsewhere(CommandId id, const Launch& launch) override;
  void kernel_started(const KernelRecord& kernel) override;
  void kernel_finished(const KernelRecord& kernel) override;
  Timing timing_of(const KernelRecord& kernel) const override;
  void conclude(nlohmann::ordered_json& file) override;

private:
  using OpenRegions = std::multiset<std::string>;

  struct Decision {
    Timing timing = Timing::fast_forwarded;
    bool keeps_cycle_level = false;  // until it has finished
    const KernelLaunch* on_gpu = nullptr;
  };

  void follow(const Marker& mark, OpenRegions& open);
  Decision decide(CommandId id, const std::string& name);
  // By its kernel and its region.
  bool is_named(CommandId id, const std::string& name);
  bool is_in_range(std::uint64_t number) const;
  bool precedes_a_choice(std::uint64_t number) const;
  std::uint64_t& count_of(Timing timing) { return counts_.at(static_cast<std::size_t>(timing)); }
  std::vector<std::string> remarks();

  Simulation& simulation_;
  Selection selection_;
  NameFilter kernels_{selection_.kernels};
  NameFilter regions_{selection_.regions};
  OpenRegions open_for_host_;     // of the chosen ones, in the order of enqueuing
  OpenRegions open_for_devices_;  // the same, as their marks take effect
  std::set<CommandId> in_region_;

  std::uint64_t taken_up_ = 0;
  std::uint64_t warm_streak_ = 0;        // launches in a row at cycle level
  std::uint64_t since_named_ = 0;        // launches
  std::deque<std::uint64_t> last_gaps_;  // between named launches
  std::optional<std::uint64_t> first_cold_;
  std::uint64_t keepers_ = 0;  // of cycle level

  std::deque<std::pair<std::string, Decision>> starting_;  // on other devices than the GPU, by name
  std::map<const KernelRecord*, Decision> running_;
  std::array<std::uint64_t, 3> counts_{};
  Tally timed_{simulation_};
};

}  // namespace triveni::driver
