// The workloads of a run that has several: it starts them, lets them share the machine, and keeps their times.
#pragma once

#include <deque>
#include <set>

#include "sim/core/traffic_source.hpp"
#include "sim/driver/mix/process_driver.hpp"
#include "sim/driver/mix/turns.hpp"
#include "sim/driver/trace/replay.hpp"
#include "sim/system/configuration.hpp"

namespace triveni::driver {

// Throws an Error for whatever is wrong with a mix's files, on a machine that has been built for it. It reads all of
// each, unless `checked_files` has it from an earlier call.
void check_mix(Simulation& simulation, const Workload& workload, std::set<std::string>& checked_files);

class Mix {
public:
  // Starts the memory traces. Nothing may have been allocated yet.
  Mix(Simulation& simulation, const Workload& workload);

  // For the driver of the program, or of the first trace.
  Tenancy first_tenancy() { return tenancy_of(Process::first); }

  // Runs each member by itself, on a machine of its own, to learn its slowdown.
  void run_each_alone(const Configuration& configuration, Engine engine, const ReplayOptions& options);
  // Returns when all of the traces have ended.
  Replayed replay(Driver& first, const ReplayOptions& options);
  // After that, or when the program has ended: waits for the memory traces that have an end.
  void conclude();

  const std::string& name_of(Process process) const {
    return processes_.at(static_cast<std::size_t>(process))->member.name;
  }
  // The items of the list that stats.json has.
  std::vector<std::string> json() const;

private:
  struct Part {
    Member member;
    TrafficSource* source = nullptr;  // of a memory trace
    std::optional<Time> ended_at;
    std::optional<Time> time_alone;

    std::optional<Time> end() const { return source != nullptr ? source->end() : ended_at; }
    bool is_endless() const { return source != nullptr && source->is_endless(); }
  };

  Tenancy tenancy_of(Process process);

  Simulation& simulation_;
  Turns turns_{simulation_};
  std::deque<Part> parts_;
  std::vector<Part*> processes_;                  // those that are no memory traces
  std::vector<std::unique_ptr<Driver>> drivers_;  // of all but the first
  std::deque<ProcessDriver> views_;
};

}  // namespace triveni::driver
