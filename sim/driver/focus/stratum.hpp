// What the samples of launches that look alike have shown so far, and what follows from it for the others.
#pragma once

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
  Stratum(Plan::Stratum plan, double long_launch) : plan_(std::move(plan)), long_launch_(long_launch) {}

  const Plan::Stratum& plan() const { return plan_; }
  // Beside such a launch, what the one before it has left in the caches hardly counts.
  bool is_long() const { return is_long_; }

  // Returns its place among the stratum's launches.
  std::uint64_t take_up() { return taken_up_++; }
  bool is_sample(std::uint64_t place) const;

  // `skipped` is that of the groups which the sample left out.
  void add_sample(std::uint64_t place, const Figures& figures, const Series& skipped);
  Figures estimate(std::uint64_t place, double work);
  // What a launch of either kind has taken on the simulated clock.
  void charge(double time) { charged_ += time; }

  // Half the width of its interval of 95% confidence.
  double error() const;

private:
  // What the launches so far should have taken by today's knowledge, less what they did take.
  double debt() const { return sampled_ + series_.total() - charged_; }

  Plan::Stratum plan_;
  double long_launch_;
  Series series_;
  std::vector<Series::Spread> grid_spreads_;  // for each sample in the series
  Figures latest_;
  std::uint64_t taken_up_ = 0;
  bool is_long_ = false;
  bool is_uniform_ = true;  // in instructions for each unit of work
  bool wants_sample_ = false;
  double largest_work_ = 0;
  double sampled_ = 0;
  double skipped_in_samples_ = 0;
  double charged_ = 0;
  double beyond_samples_ = 0;  // the error from launches that were larger than any sample
};

}  // namespace triveni::driver
