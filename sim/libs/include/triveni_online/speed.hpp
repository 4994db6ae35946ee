// What is known of one device's speed.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>

namespace triveni::online {

// The time that a device needs for a slice.
struct Cost {
  double launch = 0;
  double per_item = 1;

  double seconds(std::size_t items) const { return items == 0 ? 0 : launch + per_item * static_cast<double>(items); }
  Cost scaled(double factor) const { return {launch * factor, per_item * factor}; }
};

// Keeps a Cost true near the size of slice that the device is being given. Elsewhere it need only point the right way.
class Speed {
public:
  enum class News { none, odd, changed };

  const Cost& cost() const { return cost_; }
  // The size of the only slice that the cost rests on, or 0. One size cannot tell a slow launch from slow items.
  std::size_t only_size() const { return reference_ && !fitted_ ? reference_->items : 0; }
  bool wants_measuring() const { return !reference_; }

  News observe(std::size_t items, double seconds) {
    const Sample sample{items, seconds};
    const double error = std::log(seconds / cost_.seconds(items));
    const bool expected = std::abs(error) < std::max(least_surprise, 4 * noise_);
    const double earlier_error = odd_error_;
    odd_error_ = 0;

    if (++runs_ <= 2) {
      cost_ = {0, seconds / static_cast<double>(items)};
      if (runs_ == 2) reference_ = sample;  // The first run may have compiled the kernel or loaded an image.
      return News::odd;
    }
    if (reference_ && far_apart(items, reference_->items)) {
      fit(*reference_, sample);
    } else if (expected) {
      cost_ = cost_.scaled(std::exp(error * smoothing));
      noise_ += (std::abs(error) - noise_) / 8;
      if (!reference_) reference_ = sample;
    } else if (reference_ && error * earlier_error <= 0) {
      odd_error_ = error;  // Once may be an interruption. Twice in one direction is a change.
      noise_ += least_surprise / 32;
    } else {
      restart(sample);
      return News::changed;
    }
    return expected ? News::none : News::odd;
  }

  // For a known change, such as a better parameter.
  void rescale(double factor) {
    cost_ = cost_.scaled(factor);
    doubt();
  }

  // Takes a measurement on trust.
  void anchor(std::size_t items, double seconds) {
    cost_ = cost_.scaled(seconds / cost_.seconds(items));
    reference_ = {items, seconds};
  }

  // Keeps the cost as a guess, which the next measurement overrules.
  void doubt() {
    reference_.reset();
    fitted_ = false;
  }

private:
  struct Sample {
    std::size_t items;
    double seconds;

    double per_item() const { return seconds / static_cast<double>(items); }
  };

  static constexpr double least_surprise = 0.12;
  static constexpr double smoothing = 0.4;
  // However flat two samples look, items are taken to cause this share of the larger one's time.
  static constexpr double least_item_share = 0.05;

  // Between closer sizes, a slope would be mostly noise.
  static bool far_apart(std::size_t one, std::size_t other) {
    return static_cast<double>(std::max(one, other)) >= 1.3 * static_cast<double>(std::min(one, other));
  }

  void fit(Sample older, Sample newer) {
    const double slope =
        (newer.seconds - older.seconds) / (static_cast<double>(newer.items) - static_cast<double>(older.items));
    const double least = least_item_share * (newer.items > older.items ? newer : older).per_item();
    cost_.per_item = std::min(std::max(slope, least), newer.per_item());
    cost_.launch = newer.seconds - cost_.per_item * static_cast<double>(newer.items);
    reference_ = newer;
    fitted_ = true;
  }

  // New data changes what an item costs, and seldom what a launch does.
  void restart(Sample sample) {
    cost_.launch = std::min(cost_.launch, sample.seconds / 2);
    cost_.per_item = (sample.seconds - cost_.launch) / static_cast<double>(sample.items);
    reference_ = sample;
    fitted_ = false;
  }

  Cost cost_;
  std::optional<Sample> reference_;  // where the next slope is measured from
  bool fitted_ = false;
  std::size_t runs_ = 0;
  double noise_ = 0;  // errors are logarithms of measured over predicted time
  double odd_error_ = 0;
};

}  // namespace triveni::online
