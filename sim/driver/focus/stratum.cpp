#include "sim/driver/focus/stratum.hpp"

#include <algorithm>
#include <cmath>

namespace triveni::driver {

bool Stratum::is_sample(std::uint64_t place) const {
  if (place == 1 && !series_.samples().empty() && plan_.launches > 2) return false;  // the first has done for it
  return wants_sample_ || series_.samples().empty() || std::ranges::binary_search(plan_.samples, place);
}

void Stratum::add_sample(std::uint64_t place, const Figures& figures, const GridSample::Rest& rest) {
  sampled_ += figures.time;
  is_thinned_ = rest.time > 0;
  if (place == 0 && figures.time < 3 * fill_time_ && !is_thinned_) return;  // its code and data were cold
  if (!series_.samples().empty() && !plan_.must_execute) {
    is_uniform_ &= std::abs(figures.instructions / figures.work * latest_.work / latest_.instructions - 1) < 0.01;
  }
  series_.add_sample(place, figures.work, figures.time);
  rests_.push_back(rest);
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
  // The samples' windows lie alike in their grids, so their errors are taken to add up.
  Series::Spread within_grids;
  double bias_within_grids = 0;
  for (std::size_t index = 0; index < rests_.size(); ++index) {
    const Series::Sample& sample = series_.samples()[index];
    const double launches = 1 + sample.weight / sample.work;
    within_grids.standard_error += launches * rests_[index].spread.standard_error;
    within_grids.degrees_of_freedom += rests_[index].spread.degrees_of_freedom;
    bias_within_grids += launches * rests_[index].bias;
  }
  const double bias = std::max(bias_between_launches * charged_, bias_within_grids);
  return std::hypot(series_.spread().half_width(), within_grids.half_width(), bias) + beyond_samples_ +
         std::abs(debt());
}

}  // namespace triveni::driver
