// What the samples of launches that look alike have shown so far, and what follows from it for the others.
#pragma once

#include "sim/driver/focus/grid_sample.hpp"
#include "sim/driver/focus/plan.hpp"
#include "sim/driver/focus/series.hpp"

namespace triveni::driver {

// The figures of a launch. Times are in picoseconds.
struct Figures {
  double work = 0;  // what is known of its size without timing it
  double time = 0;
  double instructions = 0;
  std::vector<double> counters;
};

class Stratum {
public:
  // `fill_time` is about how long a kernel takes to fill the caches.
  Stratum(Plan::Stratum plan, Time fill_time) : plan_(std::move(plan)), fill_time_(fill_time) {}

  const Plan::Stratum& plan() const { return plan_; }
  // Beside such a launch, what the one before it has left in the caches hardly counts.
  bool is_long() const { return latest_.time >= 10 * fill_time_ || is_thinned_; }
  // How much of a launch's end it takes to leave the caches as the whole would.
  double warm_up_share() const { return 1.5 * fill_time_ / latest_.time; }

  // Returns its place among the stratum's launches.
  std::uint64_t take_up() { return taken_up_++; }
  bool is_sample(std::uint64_t place) const;

  void add_sample(std::uint64_t place, const Figures& figures, const GridSample::Rest& rest);
  Figures estimate(std::uint64_t place, double work);
  // What a launch of either kind has taken on the simulated clock.
  void charge(double time) { charged_ += time; }

  // Half the width of its interval of 95% confidence.
  double error() const;

private:
  // What the launches so far should have taken by today's knowledge, less what they did take.
  double debt() const { return sampled_ + series_.total() - charged_; }

  Plan::Stratum plan_;
  double fill_time_;
  Series series_;
  std::vector<GridSample::Rest> rests_;  // for each sample in the series
  Figures latest_;
  std::uint64_t taken_up_ = 0;
  bool is_thinned_ = false;
  bool is_uniform_ = true;  // in instructions for each unit of work
  bool wants_sample_ = false;
  double largest_work_ = 0;
  double sampled_ = 0;
  double charged_ = 0;
  double beyond_samples_ = 0;  // the error from launches that were larger than any sample
};

}  // namespace triveni::driver
