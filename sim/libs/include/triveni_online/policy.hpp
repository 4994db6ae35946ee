// Decides each iteration's split and parameters from the times of those before it. It knows nothing of OpenCL.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <optional>
#include <triveni_online/polish.hpp>
#include <triveni_online/search.hpp>
#include <triveni_online/speed.hpp>
#include <triveni_online/split.hpp>
#include <utility>
#include <vector>

namespace triveni::online {

struct Plan {
  Split split;
  std::vector<Setting> settings;  // for each device
};

// What costs time to find out is left to a review, which runs at the start, after a change, and now and then.
class Policy {
public:
  // A review goes through these in order, and ends in `steady`.
  enum class Phase { balancing, tuning, thinning, rebalancing, polishing, steady };

  explicit Policy(const std::vector<std::size_t>& granules) {
    for (const std::size_t granule : granules) members_.push_back({granule, {}, {}});
  }

  void add_parameter(std::size_t device, std::size_t values) { members_[device].search.add_parameter(values); }
  Phase phase() const { return phase_; }

  Plan plan(std::size_t range) const {
    Plan plan{split(range), {}};
    for (const Member& member : members_) plan.settings.push_back(member.search.trial().value_or(member.search.best()));
    return plan;
  }

  // Takes the times of the latest plan, which are positive for the devices that had work.
  void record(const Measured& measured) {
    ++age_;
    if (phase_ != Phase::steady && !latest_.split.empty()) {
      review_seconds_ += measured.longest();
      ++review_iterations_;
    }
    earlier_ = std::exchange(latest_, measured);

    switch (phase_) {
      case Phase::balancing: return balance(measured);
      case Phase::tuning: return tune(measured);
      case Phase::thinning: return thin(measured);
      case Phase::rebalancing: return rebalance(measured);
      case Phase::polishing: return polish(measured);
      case Phase::steady: return watch(measured);
    }
  }

private:
  struct Member {
    std::size_t granule;
    Speed speed;
    Search search;
    bool left_out = false;
  };

  static constexpr std::size_t longest_balancing = 5;
  static constexpr std::size_t longest_rebalancing = 2;
  // Polishing gets what is left of a review of the usual length.
  static constexpr std::size_t usual_review = 17;
  static constexpr std::size_t shortest_polishing = 3;
  // A split is held until some device's time has moved by this share.
  static constexpr double largest_drift = 0.06;
  // What leaving devices out must save.
  static constexpr double least_gain = 0.02;
  static constexpr std::size_t shortest_rest = 16;
  // The share of the time that may be lost to reviews while nothing changes.
  static constexpr double review_budget = 0.02;

  std::vector<Offer> offers() const {
    std::vector<Offer> offers;
    offers.reserve(members_.size());
    for (const Member& member : members_)
      offers.push_back({member.speed.cost(), member.granule, 0, member.left_out ? 0 : SIZE_MAX});
    return offers;
  }

  Split split(std::size_t range) const {
    const bool same_range = held_ && held_->range() == range;
    if ((phase_ == Phase::tuning || phase_ == Phase::steady) && same_range) return held_->split;
    if (phase_ == Phase::polishing && same_range) return *polish_->trial();
    std::vector<Offer> offers = this->offers();
    if (phase_ == Phase::balancing) add_probes(offers, range);
    if (phase_ == Phase::balancing && age_ >= 2) damp(offers, range);
    if (phase_ == Phase::thinning) {
      for (std::size_t i = 0; i < leaving_; ++i) offers[smallest_first_[i]].most = 0;
    }
    return best_split(offers, range);
  }

  // Gives work to the devices that their costs alone would never let prove themselves.
  void add_probes(std::vector<Offer>& offers, std::size_t range) const {
    const double deadline = finish_time(offers, best_split(offers, range));
    for (std::size_t i = 0; i < offers.size(); ++i) {
      Offer& offer = offers[i];
      const std::size_t granules = members_[i].speed.only_size() / offer.granule;
      if (members_[i].speed.wants_measuring()) {
        offer.least = offer.granule;
      } else if (granules < 4 && offer.cost.seconds(granules * offer.granule) < deadline) {
        offer.least = 2 * granules * offer.granule;
      }
    }
  }

  // Where items differ along the range, a slice's cost changes as it moves, and the split could swing for ever.
  // So a device's share may undo only half of its latest move.
  void damp(std::vector<Offer>& offers, std::size_t range) const {
    if (earlier_.range() != range || latest_.range() != range) return;
    for (std::size_t i = 0; i < offers.size(); ++i) {
      Offer& offer = offers[i];
      const std::size_t half = offer.round_down((earlier_.split[i] + latest_.split[i]) / 2);
      if (latest_.split[i] < earlier_.split[i]) offer.most = std::max(offer.least, half + offer.granule);
      if (latest_.split[i] > earlier_.split[i]) offer.least = std::max(offer.least, half);
    }
  }

  // Returns the greatest news.
  Speed::News learn(const Measured& measured) {
    const auto& [split, seconds] = measured;
    Speed::News news = Speed::News::none;
    for (std::size_t i = 0; i < members_.size(); ++i) {
      Member& member = members_[i];
      if (split[i] == 0) {
        member.search.stop();
      } else if (member.search.trial()) {
        const double factor = member.search.observe(seconds[i] / member.speed.cost().seconds(split[i]));
        if (factor == 1) continue;
        member.speed.rescale(factor);
        held_->seconds[i] = HUGE_VAL;  // The trials go on with this split, but its time is out of date.
      } else {
        news = std::max(news, member.speed.observe(split[i], seconds[i]));
      }
    }
    return news;
  }

  // Also holds on to the split if it is the review's best, or all that is still known to be true.
  Speed::News learn_and_keep(const Measured& measured) {
    const Speed::News news = learn(measured);
    const bool comparable = held_ && held_->range() == measured.range() && news != Speed::News::changed;
    if (!comparable || measured.longest() < held_->longest()) held_ = measured;
    return news;
  }

  void enter(Phase phase) {
    phase_ = phase;
    age_ = 0;
  }

  bool has_trials() const {
    return std::any_of(members_.begin(), members_.end(),
                       [](const Member& one) { return one.search.trial().has_value(); });
  }

  bool review_is_due(double iteration_seconds) const {
    const double lost_iterations = review_seconds_ / iteration_seconds - static_cast<double>(review_iterations_);
    return age_ >= shortest_rest && static_cast<double>(age_) * review_budget >= lost_iterations;
  }

  void start_review() {
    for (Member& member : members_) {
      member.left_out = false;
      member.speed.doubt();
    }
    held_.reset();
    review_seconds_ = 0;
    review_iterations_ = 0;
    enter(Phase::balancing);
  }

  void balance(const Measured& measured) {
    const bool settled = learn_and_keep(measured) == Speed::News::none && age_ >= 2;
    if (settled || age_ >= longest_balancing) start_tuning(held_->split);
  }

  void start_tuning(const Split& split) {
    anchor();
    for (std::size_t i = 0; i < members_.size(); ++i) {
      if (split[i] > 0) members_[i].search.start();
    }
    if (has_trials()) return enter(Phase::tuning);
    start_thinning(split);
  }

  void tune(const Measured& measured) {
    learn(measured);
    if (!has_trials()) start_thinning(best_split(offers(), measured.range()));
  }

  // A device can slow the others by more than it adds, as when they share a memory. Only leaving it out shows that.
  // So the busiest device runs alone, then with the next, and so on until all are back.
  void start_thinning(const Split& split) {
    smallest_first_.resize(members_.size());
    std::iota(smallest_first_.begin(), smallest_first_.end(), 0);
    std::sort(smallest_first_.begin(), smallest_first_.end(),
              [&](std::size_t one, std::size_t other) { return split[one] < split[other]; });
    idle_ = static_cast<std::size_t>(std::count(split.begin(), split.end(), 0));
    leaving_ = members_.size() - 1;
    best_team_ = {};
    enter(leaving_ > idle_ ? Phase::thinning : Phase::rebalancing);
  }

  void thin(const Measured& measured) {
    const double expected = finish_time(offers(), best_split(offers(), measured.range()));
    if (leaving_ > idle_) {
      const double ratio = measured.longest() / expected;
      if (ratio < best_team_.ratio) best_team_ = {ratio, leaving_};
      if (--leaving_ == idle_) leaving_ = 0;
      return;
    }
    // The full team runs last, so that lighter data does not pass for a better team.
    learn_and_keep(measured);
    if (best_team_.ratio < (1 - least_gain) * held_->longest() / expected && best_team_.leaving > 0) {
      for (std::size_t i = 0; i < best_team_.leaving; ++i) members_[smallest_first_[i]].left_out = true;
      for (Member& member : members_) member.speed.doubt();
      held_.reset();
    }
    enter(Phase::rebalancing);
  }

  void rebalance(const Measured& measured) {
    if (learn_and_keep(measured) != Speed::News::none && age_ < longest_rebalancing) return;
    polish_.emplace(offers(), *held_);
    if (!polish_->trial()) return end_review();
    enter(Phase::polishing);
  }

  void polish(const Measured& measured) {
    if (measured.range() != held_->range()) return end_review();
    polish_->observe(measured);
    held_ = polish_->best();
    const bool spent = age_ >= shortest_polishing && review_iterations_ >= usual_review;
    if (spent || !polish_->trial()) end_review();
  }

  void end_review() {
    anchor();
    enter(Phase::steady);
  }

  void anchor() {
    for (std::size_t i = 0; i < members_.size(); ++i) {
      if (held_->split[i] > 0) members_[i].speed.anchor(held_->split[i], held_->seconds[i]);
    }
  }

  void watch(const Measured& measured) {
    if (learn(measured) == Speed::News::changed || review_is_due(measured.longest())) return start_review();
    for (std::size_t i = 0; held_ && i < members_.size(); ++i) {
      const double drift = members_[i].speed.cost().seconds(held_->split[i]) - held_->seconds[i];
      if (std::abs(drift) > largest_drift * held_->longest()) held_.reset();  // From here on it follows the costs.
    }
  }

  struct Team {
    double ratio = 1;  // its time over that expected of all devices
    std::size_t leaving = 0;
  };

  std::vector<Member> members_;
  Phase phase_ = Phase::balancing;
  std::size_t age_ = 0;  // iterations in this phase
  Measured latest_;
  Measured earlier_;
  double review_seconds_ = 0;
  std::size_t review_iterations_ = 0;

  std::vector<std::size_t> smallest_first_;  // devices, by their shares
  std::size_t idle_ = 0;                     // how many of them have none anyway
  std::size_t leaving_ = 0;                  // and how many the next iteration goes without
  Team best_team_;

  std::optional<Measured> held_;  // the best split that the review has measured
  std::optional<Polish> polish_;
};

}  // namespace triveni::online
