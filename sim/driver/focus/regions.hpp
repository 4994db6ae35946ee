// The regions of interest that a program has marked, each with its time and counters over all its repetitions.
#pragma once

#include <deque>

#include "sim/driver/focus/policy.hpp"
#include "sim/driver/focus/tally.hpp"

namespace triveni::driver {

class Regions {
public:
  explicit Regions(Simulation& simulation) : simulation_(simulation) {}

  void pass(const Marker& mark);
  void note_launch(Timing timing);
  // Ends those that are still open, and adds "regions" to stats.json if there are any.
  void conclude(nlohmann::ordered_json& file);

private:
  struct Region {
    std::string name;
    Tally tally;
    const Region* parent = nullptr;  // the innermost one that was open when it first began
    std::uint64_t count = 0;
    std::uint64_t launches = 0;
    std::uint64_t launches_at_begin = 0;
    std::uint64_t stray_ends = 0;
    bool nominal = false;
    bool estimated = false;
    std::vector<std::array<std::uint64_t, 2>> spans_ns;
  };

  void end(Region& region);

  Simulation& simulation_;
  bool is_functional_ = simulation_.mode() == Mode::functional;  // for the whole run
  std::deque<Region> regions_;                                   // in order of first appearance
  std::map<std::string, Region*> by_name_;
  std::vector<Region*> open_;  // the innermost last
};

}  // namespace triveni::driver
