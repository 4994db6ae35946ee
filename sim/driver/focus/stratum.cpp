#include "sim/driver/focus/stratum.hpp"

#include <algorithm>
#include <cmath>

namespace triveni::driver {

bool Stratum::is_sample(std::uint64_t place) const {
  if (place == 1 && is_long_ && plan_.launches > 2) return false;  // the first has done for it
  return wants_sample_ || series_.samples().empty() || std::ranges::binary_search(plan_.samples, place);
}

void Stratum::add_sample(std::uint64_t place, const Figures& figures, const Series& skipped) {
  sampled_ += figures.time;
  skipped_in_samples_ += skipped.total();
  is_long_ = figures.time >= long_launch_ || skipped.total() > 0;
  if (place == 0 && !is_long_) return;  // its code and data were cold
  if (!series_.samples().empty() && !plan_.must_execute) {
    is_uniform_ &= std::abs(figures.instructions / figures.work * latest_.work / latest_.instructions - 1) < 0.01;
  }
  series_.add_sample(place, figures.work, figures.time);
  grid_spreads_.push_back(skipped.spread());
  largest_work_ = std::max(largest_work_, figures.work);
  wants_sample_ = false;
  latest_ = figures;
}

// The clock cannot go back. So when a sample corrects the launches before it, those after it make up the difference.
Figures Stratum::estimate(std::uint64_t place, double work) {
  const auto next_sample = std::ranges::upper_bound(plan_.samples, place);
  const std::uint64_t payers = (next_sample == plan_.samples.end() ? plan_.launches : *next_sample) - place;
  const double instalment = debt() / payers;
  const double guess = series_.add_untimed(place, work);
  if (work > 2 * largest_work_) {
    beyond_samples_ += guess * (1 - largest_work_ / work);
    wants_sample_ = true;
  }
  Figures figures = latest_;
  figures.time = std::max(guess + instalment, guess / 4);
  const double scale = is_uniform_ ? work / latest_.work : figures.time / latest_.time;
  figures.instructions *= scale;
  for (double& counter : figures.counters) counter *= scale;
  return figures;
}

double Stratum::error() const {
  // No variation shows what is wrong with all samples alike: the state of the caches and the DRAM around them.
  constexpr double bias_between_launches = 0.01;
  constexpr double bias_within_grids = 0.02;
  // The samples' windows lie alike in their grids, so their errors are taken to add up.
  Series::Spread within_grids;
  double rests_on_windows = skipped_in_samples_;
  for (std::size_t index = 0; index < grid_spreads_.size(); ++index) {
    const Series::Sample& sample = series_.samples()[index];
    within_grids.standard_error += grid_spreads_[index].standard_error * (1 + sample.weight / sample.work);
    within_grids.degrees_of_freedom += grid_spreads_[index].degrees_of_freedom;
    if (grid_spreads_[index].degrees_of_freedom > 0) rests_on_windows += sample.weight * sample.rate;
  }
  const double bias = std::max(bias_between_launches * charged_, bias_within_grids * rests_on_windows);
  return std::hypot(series_.spread().half_width(), within_grids.half_width(), bias) + beyond_samples_ +
         std::abs(debt());
}

}  // namespace triveni::driver
