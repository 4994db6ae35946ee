// Time and counters over the spans in which something is open. Spans that nest or overlap count once.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "sim/core/simulation.hpp"

namespace triveni::driver {

// In the order of their names.
std::vector<std::uint64_t> counter_values(Simulation& simulation);

class Tally {
public:
  explicit Tally(Simulation& simulation) : simulation_(simulation), changes_(simulation.counters().size()) {}

  std::uint64_t depth() const { return depth_; }
  Time opened_at() const { return opened_at_; }
  void open();
  void close();

  // These need it to be closed.
  Time time() const { return time_; }
  nlohmann::ordered_json counters() const;
  nlohmann::ordered_json energy() const;

private:
  Simulation& simulation_;
  std::uint64_t depth_ = 0;
  Time opened_at_ = 0;
  Time time_ = 0;
  std::vector<std::uint64_t> changes_;
};

}  // namespace triveni::driver
