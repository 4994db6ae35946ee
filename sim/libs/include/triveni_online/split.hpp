// The split of a range that finishes soonest, given what each device costs.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <triveni_online/speed.hpp>
#include <vector>

namespace triveni::online {

// Items for each device. They are whole granules, but for the last device that has any.
using Split = std::vector<std::size_t>;

// A split, and the time that each device took for its part.
struct Measured {
  Split split;
  std::vector<double> seconds;

  std::size_t range() const { return std::accumulate(split.begin(), split.end(), std::size_t{0}); }
  std::size_t last() const {
    return static_cast<std::size_t>(std::max_element(seconds.begin(), seconds.end()) - seconds.begin());
  }
  double longest() const { return seconds[last()]; }
};

// What a device can do. The limits are whole granules.
struct Offer {
  Cost cost;
  std::size_t granule = 1;
  std::size_t least = 0;  // even if they are late
  std::size_t most = SIZE_MAX;

  std::size_t round_down(std::size_t items) const { return items / granule * granule; }

  std::size_t items_by(double deadline, std::size_t range) const {
    const double items =
        std::clamp((deadline - cost.launch) / cost.per_item, 0.0, static_cast<double>(range + granule));
    return std::clamp(round_down(static_cast<std::size_t>(items)), least, most);
  }
};

inline double finish_time(const std::vector<Offer>& offers, const Split& split) {
  double latest = 0;
  for (std::size_t i = 0; i < offers.size(); ++i) latest = std::max(latest, offers[i].cost.seconds(split[i]));
  return latest;
}

// Bisects for the first deadline by which the devices can do it all. Their limits must allow that.
inline Split best_split(const std::vector<Offer>& offers, std::size_t range) {
  double early = 0;
  double late = 0;
  for (const Offer& offer : offers) late = std::max(late, 2 * offer.cost.seconds(range + offer.granule));
  for (int step = 0; step < 64; ++step) {
    const double middle = (early + late) / 2;
    std::size_t done = 0;
    for (const Offer& offer : offers) done += offer.items_by(middle, range);
    (done >= range ? late : early) = middle;
  }

  std::size_t promised = 0;
  for (const Offer& offer : offers) promised += offer.least;
  Split split;
  for (const Offer& offer : offers) {
    // Rounding leaves a surplus, which must not swallow what later devices were promised.
    promised -= offer.least;
    const std::size_t spare = range - std::min(range, promised);
    const std::size_t room = promised == 0 ? range : std::max(offer.least, offer.round_down(spare));
    split.push_back(std::min({offer.items_by(late, range), room, range}));
    range -= split.back();
  }
  // Keeping promises can leave part of a granule over.
  if (range > 0) *std::find_if(split.rbegin(), split.rend(), [](std::size_t items) { return items > 0; }) += range;
  return split;
}

}  // namespace triveni::online
