#include "sim/driver/focus/series.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace triveni::driver {
namespace {

// A sample's own deviation counts for all the work that it stands for, and each piece of that work has its own too.
double leverage_of(const Series::Sample& sample) { return sample.weight * (sample.weight + sample.work); }

}  // namespace

double t_95(std::size_t degrees_of_freedom) {
  constexpr std::array first{12.706, 4.303, 3.182, 2.776};
  if (degrees_of_freedom <= first.size()) return first.at(degrees_of_freedom - 1);
  const auto degrees = static_cast<double>(degrees_of_freedom);
  return 1.960 + 2.372 / degrees + 3.3 / (degrees * degrees);  // within 0.2%
}

void Series::add_sample(double position, double work, double time) {
  Sample sample{position, work, time / work};
  double slope = 0;
  if (!samples_.empty()) {
    Sample& last = samples_.back();
    const double distance = position - last.position;
    sample.weight = (open_moment_ - open_work_ * last.position) / distance;
    last.weight -= sample.weight;
    settled_ += (open_work_ - sample.weight) * last.rate + sample.weight * sample.rate;
    slope = (sample.rate - last.rate) / distance;
  }
  samples_.push_back(sample);
  open_work_ = open_moment_ = guessed_ = 0;
  const bool has_trend =
      samples_.size() > 2 && 2 * spread_around_neighbours().standard_error < spread_around_mean().standard_error;
  slope_ = has_trend ? slope : 0;
}

double Series::add_untimed(double position, double work) {
  Sample& last = samples_.back();
  const double guess = work * std::max(last.rate + slope_ * (position - last.position), 0.0);
  last.weight += work;
  open_work_ += work;
  open_moment_ += work * position;
  guessed_ += guess;
  return guess;
}

Series::Spread Series::spread() const {
  if (samples_.size() < 2) return {};
  if (samples_.size() == 2) return spread_around_mean();
  return std::ranges::min({spread_around_mean(), spread_around_neighbours()}, {}, &Spread::half_width);
}

Series::Spread Series::spread_around_mean() const {
  const auto count = static_cast<double>(samples_.size());
  double mean = 0;
  for (const Sample& sample : samples_) mean += sample.rate / count;
  double variance = 0;
  for (const Sample& sample : samples_) variance += leverage_of(sample) * std::pow(sample.rate - mean, 2);
  return {std::sqrt(variance * count / (count - 1)), samples_.size() - 1};
}

// A trend is no error. So this takes each sample's distance from the line through its neighbours, scaled to have the
// variance of the noise. The first and the last borrow that of the sample beside them.
Series::Spread Series::spread_around_neighbours() const {
  double variance = 0;
  for (std::size_t index = 0; index < samples_.size(); ++index) {
    const std::size_t middle = std::clamp<std::size_t>(index, 1, samples_.size() - 2);
    const Sample& before = samples_[middle - 1];
    const Sample& after = samples_[middle + 1];
    const double part = (samples_[middle].position - before.position) / (after.position - before.position);
    const double distance = samples_[middle].rate - std::lerp(before.rate, after.rate, part);
    variance += leverage_of(samples_[index]) * distance * distance / (1 + part * part + (1 - part) * (1 - part));
  }
  return {std::sqrt(variance), samples_.size() - 2};
}

}  // namespace triveni::driver
