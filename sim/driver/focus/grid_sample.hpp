// The work-groups of a large grid that are simulated, and the time that the others would have added.
//
// The grid's start and end run as they are, so filling and draining the GPU is simulated. Between them run windows of
// consecutive groups, back to back. A full GPU takes in a group whenever one leaves, so the time from one group's
// start to that of the group a whole GPU-load later shows what a load costs there.
#pragma once

#include <algorithm>

#include "sim/core/units.hpp"
#include "sim/driver/focus/series.hpp"

namespace triveni::driver {

class GridSample {
public:
  struct Design {
    std::uint64_t load = 0;  // the groups that fit on the GPU at once
    double share = 1;
    std::size_t fewest_windows = 0;
    Time lead = 0;  // how long the grid's start runs at least, so that the caches fill
    std::uint64_t seed = 0;
  };

  // The groups outside the sample.
  struct Rest {
    double time = 0;
    Series::Spread spread;
    double bias = 0;
    bool is_even = true;  // the windows took about equally long
  };

  // The last `count` groups.
  GridSample(std::uint64_t groups, std::uint64_t count);
  // It turns out to be the whole grid if windows would not save much.
  GridSample(std::uint64_t groups, const Design& design);

  std::uint64_t size() const { return size_; }
  bool is_whole() const { return size_ == groups_; }
  // From this group on, the first that is in the sample, or that is not; the number of groups if there is none.
  std::uint64_t next_inside(std::uint64_t group) const;
  std::uint64_t next_outside(std::uint64_t group) const;

  // For each of its groups in order, with the time since the launch's start.
  void note_start(Time time);
  Rest rest() const;

private:
  struct Run {
    std::uint64_t first = 0;
    std::uint64_t end = 0;
  };

  struct Window {
    Run groups;  // that are measured
    std::uint64_t end = 0;
    std::uint64_t order = 0;  // how many of the sample start before them
    double time = 0;          // the sum of their loads' times
  };

  std::uint64_t budget() const { return std::min(design_.share, 0.5) * groups_; }
  void place_windows();
  void add_run(std::uint64_t first, std::uint64_t count);

  std::uint64_t groups_;
  Design design_;
  bool in_lead_ = false;
  double shortness_ = 0;  // a load over a window's length
  std::vector<Run> runs_;
  std::vector<Window> windows_;
  std::uint64_t size_ = 0;
  std::uint64_t started_ = 0;
};

}  // namespace triveni::driver
