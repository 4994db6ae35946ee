// The last few percent. Real times rise in steps, and devices get in each other's way, so no formula finds those.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <triveni_online/split.hpp>
#include <utility>
#include <vector>

namespace triveni::online {

// Looks near a measured split for a faster one, by taking work from the device that finishes last.
class Polish {
public:
  Polish(std::vector<Offer> offers, Measured start) : offers_(std::move(offers)) { adopt(std::move(start)); }

  const Measured& best() const { return best_; }

  // The split to measure next, unless the other devices are known to have no room.
  std::optional<Split> trial() const {
    std::vector<Offer> offers = offers_;
    Offer& last = offers[best_.last()];
    const std::size_t granules = (best_.split[best_.last()] + last.granule - 1) / last.granule;
    last.most = (granules - std::min(granules, relief_)) * last.granule;
    std::size_t room = 0;
    for (const Offer& offer : offers) room += std::min(offer.most, best_.range());
    if (room < best_.range()) return {};
    return best_split(offers, best_.range());
  }

  void observe(Measured trial) {
    if (trial.longest() < best_.longest()) return adopt(std::move(trial));
    const std::size_t late = trial.last();
    if (trial.split[late] > best_.split[late]) return halve_growth(late, trial.split[late]);
    if (late == best_.last()) {
      // Its time is still on the same step.
      relief_ = 2 * std::max(relief_, (best_.split[late] - trial.split[late]) / offers_[late].granule);
      return;
    }
    // The others' growth has pushed its slice onto dearer items.
    for (std::size_t i = 0; i < offers_.size(); ++i) {
      if (trial.split[i] > best_.split[i]) halve_growth(i, trial.split[i]);
    }
  }

private:
  void halve_growth(std::size_t device, std::size_t too_many) {
    Offer& offer = offers_[device];
    offer.most = offer.round_down((best_.split[device] + too_many - 1) / 2);
  }

  void adopt(Measured measured) {
    best_ = std::move(measured);
    relief_ = 1;
    for (std::size_t i = 0; i < offers_.size(); ++i) {
      Offer& offer = offers_[i];
      if (best_.split[i] == 0) continue;
      offer.cost = offer.cost.scaled(best_.seconds[i] / offer.cost.seconds(best_.split[i]));
      // Its slice may have moved since it was found to have no room.
      const std::size_t leeway = std::max(offer.granule, best_.range() / 32);
      offer.most = std::max(offer.most, offer.round_down(best_.split[i] + leeway));
    }
  }

  std::vector<Offer> offers_;
  Measured best_;
  std::size_t relief_ = 1;  // the fewest granules to take from the last device
};

}  // namespace triveni::online
