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

// A place in the sorted ring of one of the wheel's slots. The slot itself is the ring's first link, of rank 0, so
// that an empty ring is no special case: which rings are empty is too random for the host to predict.
struct WheelLink {
  WheelLink* earlier = this;
  WheelLink* later = this;
  std::uint64_t rank = 0;
};

// Something that a model will do later. It lives in its model and is its own queue node, so nothing is allocated.
class Event : WheelLink,
              public boost::intrusive::set_base_hook<boost::intrusive::link_mode<boost::intrusive::normal_link>> {
public:
  explicit Event(Callback<void()> action, Priority priority = Priority::normal)
      : action_(action), priority_(priority) {}
  Event(const Event&) = delete;
  Event& operator=(const Event&) = delete;

  bool pending() const { return time_ != never; }
  Time time() const { return time_; }
  void run() const { action_(); }

  friend bool operator<(const Event& left, const Event& right) {
    return std::tie(left.time_, left.rank) < std::tie(right.time_, right.rank);
  }

private:
  friend class TimingWheel;

  Callback<void()> action_;
  Time time_ = never;
  Priority priority_;
};

// Events of the next microsecond hang in a ring of slots, so queueing one takes constant time. The rare distant
// ones wait in a tree.
class TimingWheel {
public:
  // `now` never goes back, and no queued event is before it.
  void insert(Event& event, Time time, Time now) {
    const std::uint64_t rank =
        time % slot_width << 55 | std::uint64_t{static_cast<std::uint8_t>(event.priority_)} << 53 | ++sequence_;
    event.time_ = time;
    event.rank = rank;
    if (time - now >= horizon) [[unlikely]] {
      insert_distant(event);
      return;
    }
    const std::size_t slot = slot_of(time);
    // A new event is nearly always the slot's last, so the search starts there.
    WheelLink* after = &slots_[slot];
    while (rank < after->earlier->rank) after = after->earlier;
    event.earlier = after->earlier;
    event.later = after;
    event.earlier->later = &event;
    after->earlier = &event;
    occupied_[slot / 64] |= std::uint64_t{1} << (slot % 64);
  }

  void remove(Event& event) {
    WheelLink* const earlier = event.earlier;
    WheelLink* const later = event.later;
    const std::size_t slot = slot_of(event.time_);
    event.time_ = never;
    if (later == nullptr) [[unlikely]] {
      remove_distant(event);
      return;
    }
    earlier->later = later;
    later->earlier = earlier;
    occupied_[slot / 64] ^= static_cast<std::uint64_t>(earlier == later) << (slot % 64);
  }

  // The next event, or null.
  Event* first(Time now) {
    Event* near = first_in_slots(now);
    if (near != nullptr && near->time_ < first_distant_) [[likely]] {
      return near;
    }
    if (distant_.empty()) return near;
    return near != nullptr && *near < *distant_.begin() ? near : &*distant_.begin();
  }

  // A short cut for the events that share a time: takes out the next one, or returns null if first() must decide.
  Event* take_another_at(Time now) {
    const std::size_t slot = slot_of(now);
    WheelLink& ring = slots_[slot];
    if (ring.later == &ring) return nullptr;
    auto* event = static_cast<Event*>(ring.later);
    if (event->time_ != now || first_distant_ == now) return nullptr;
    event->time_ = never;
    ring.later = event->later;
    ring.later->earlier = &ring;
    if (ring.later == &ring) occupied_[slot / 64] ^= std::uint64_t{1} << (slot % 64);
    return event;
  }

private:
  static constexpr Time slot_width = 512;
  static constexpr std::size_t slot_count = 2048;
  // One slot short of a turn, so that a slot never holds events of two turns.
  static constexpr Time horizon = slot_width * (slot_count - 1);

  static std::size_t slot_of(Time time) { return time / slot_width % slot_count; }

  // Out of line, so that the usual paths are small enough to be inlined.
  [[gnu::noinline]] void insert_distant(Event& event) {
    event.later = nullptr;
    distant_.insert(event);
    first_distant_ = distant_.begin()->time_;
  }

  [[gnu::noinline]] void remove_distant(Event& event) {
    distant_.erase(distant_.iterator_to(event));
    first_distant_ = distant_.empty() ? never : distant_.begin()->time_;
  }

  Event* first_in_slots(Time now) {
    const std::size_t slot = slot_of(now);
    std::size_t word = slot / 64;
    std::uint64_t bits = occupied_[word] & (~std::uint64_t{0} << (slot % 64));
    for (std::size_t words_seen = 0; bits == 0; ++words_seen) {
      if (words_seen == occupied_.size()) return nullptr;
      word = (word + 1) % occupied_.size();
      bits = occupied_[word];
    }
    return static_cast<Event*>(slots_[word * 64 + std::countr_zero(bits)].later);
  }

  std::uint64_t sequence_ = 0;
  Time first_distant_ = never;
  boost::intrusive::set<Event> distant_;
  std::array<std::uint64_t, slot_count / 64> occupied_{};
  std::array<WheelLink, slot_count> slots_{};
};

}  // namespace triveni
