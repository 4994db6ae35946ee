// Events, and the queue that orders them by time, then priority, then the order of scheduling.
#pragma once

#include <array>
#include <bit>
#include <boost/intrusive/set.hpp>
#include <tuple>

#include "sim/core/callback.hpp"
#include "sim/core/units.hpp"

namespace triveni {

// Among events of one time: data arrives, then units act on it, then those who watch them look.
enum class Priority : std::uint8_t { arrival, normal, last };

// Something that a model will do later. It lives in its model and is its own queue node, so nothing is allocated.
class Event : public boost::intrusive::set_base_hook<boost::intrusive::link_mode<boost::intrusive::normal_link>> {
public:
  explicit Event(Callback<void()> action, Priority priority = Priority::normal)
      : action_(action), priority_(priority) {}
  Event(const Event&) = delete;
  Event& operator=(const Event&) = delete;

  bool pending() const { return time_ != never; }
  Time time() const { return time_; }
  void run() const { action_(); }

  friend bool operator<(const Event& left, const Event& right) {
    return std::tie(left.time_, left.rank_) < std::tie(right.time_, right.rank_);
  }

private:
  friend class TimingWheel;

  Callback<void()> action_;
  Time time_ = never;
  std::uint64_t rank_ = 0;
  Event* earlier_ = nullptr;  // neighbours in a slot's ring; null while the event is distant
  Event* later_ = nullptr;
  Priority priority_;
};

// Events of the next microsecond hang in a ring of slots, so queueing one takes constant time. The rare distant
// ones wait in a tree.
class TimingWheel {
public:
  // `now` never goes back, and no queued event is before it.
  void insert(Event& event, Time time, Time now) {
    event.time_ = time;
    event.rank_ = (std::uint64_t{static_cast<std::uint8_t>(event.priority_)} << 62) | sequence_++;
    if (time - now >= horizon) [[unlikely]] {
      event.later_ = nullptr;
      distant_.insert(event);
      return;
    }
    ++in_slots_;
    const std::size_t slot = slot_of(time);
    Event*& first = slots_[slot];
    if (first == nullptr) {
      first = event.earlier_ = event.later_ = &event;
      occupied_[slot / 64] |= std::uint64_t{1} << (slot % 64);
      return;
    }
    // A new event is nearly always the slot's last, so the search starts there.
    Event* before = first->earlier_;
    if (event < *first) {
      first = &event;
    } else {
      while (event < *before) before = before->earlier_;
    }
    event.earlier_ = before;
    event.later_ = before->later_;
    event.later_->earlier_ = &event;
    before->later_ = &event;
  }

  void remove(Event& event) {
    if (event.later_ == nullptr) [[unlikely]] {
      distant_.erase(distant_.iterator_to(event));
    } else {
      --in_slots_;
      const std::size_t slot = slot_of(event.time_);
      if (event.later_ == &event) {
        slots_[slot] = nullptr;
        occupied_[slot / 64] &= ~(std::uint64_t{1} << (slot % 64));
      } else {
        event.earlier_->later_ = event.later_;
        event.later_->earlier_ = event.earlier_;
        if (slots_[slot] == &event) slots_[slot] = event.later_;
      }
    }
    event.time_ = never;
  }

  // The next event, or null.
  Event* first(Time now) {
    Event* near = in_slots_ == 0 ? nullptr : first_in_slots(now);
    if (distant_.empty()) return near;
    Event* far = &*distant_.begin();
    return near != nullptr && *near < *far ? near : far;
  }

private:
  static constexpr Time slot_width = 256;
  static constexpr std::size_t slot_count = 4096;
  // One slot short of a turn, so that a slot never holds events of two turns.
  static constexpr Time horizon = slot_width * (slot_count - 1);

  static std::size_t slot_of(Time time) { return time / slot_width % slot_count; }

  Event* first_in_slots(Time now) const {
    const std::size_t slot = slot_of(now);
    if (slots_[slot] != nullptr) return slots_[slot];
    std::size_t word = slot / 64;
    std::uint64_t bits = occupied_[word] & (~std::uint64_t{0} << (slot % 64));
    while (bits == 0) {
      word = (word + 1) % occupied_.size();
      bits = occupied_[word];
    }
    return slots_[word * 64 + std::countr_zero(bits)];
  }

  std::uint64_t sequence_ = 0;
  std::size_t in_slots_ = 0;
  boost::intrusive::set<Event> distant_;
  std::array<std::uint64_t, slot_count / 64> occupied_{};
  std::array<Event*, slot_count> slots_{};
};

}  // namespace triveni
