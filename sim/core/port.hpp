#pragma once

#include <bit>

#include "sim/core/model.hpp"

namespace triveni {

// A resource that does one thing a cycle, with a queue of `depth` cycles in front of it.
//
// A request books the first free cycle after its arrival and is dealt with there and then, its later time
// annotated. So a queue that is not full costs no events.
class Port {
public:
  static constexpr Cycle deepest = 32;

  // `retry` is scheduled for when a full queue has drained by half.
  Port(const Model& owner, Cycle depth, Event& retry)
      : core_(owner.core()), clock_(owner.clock()), depth_(depth), retry_(retry) {}

  // When a request could start, or `never` if the queue is full.
  Time first_free(Time arrival) {
    if (core_.now() > front_) {
      const Cycle passed = clock_.cycle_at(core_.now() - front_);
      booked_ = passed < 64 ? booked_ >> passed : 0;
      front_ += clock_.time(passed);
    }
    offered_ = arrival <= front_ ? 0 : clock_.cycle_at(arrival - front_);
    if (offered_ < depth_) offered_ += std::countr_one(booked_ >> offered_);
    if (offered_ < depth_) return front_ + clock_.time(offered_);
    core_.schedule(retry_, front_ + clock_.time(offered_ - (depth_ - 1) / 2));
    return never;
  }

  // Books that many free cycles, from the one that first_free() has just offered.
  void book(Cycle cycles = 1) {
    for (; cycles > 0; --cycles) booked_ |= booked_ + (std::uint64_t{1} << offered_);
  }

private:
  EventCore& core_;
  Clock clock_;
  Cycle depth_;
  Event& retry_;
  Time front_ = 0;            // the first clock edge that has not passed
  std::uint64_t booked_ = 0;  // one bit for each cycle from there
  Cycle offered_ = 0;
};

}  // namespace triveni
