// The one SystemC process in which all of triveni's models run.
#pragma once

#include <exception>
#include <functional>
#include <systemc>

#include "sim/core/error.hpp"
#include "sim/core/timing_wheel.hpp"

namespace triveni {

enum class Engine : std::uint8_t {
  fast,     // runs ahead of the SystemC kernel, whose own time stands still
  systemc,  // lets the kernel advance to each event's time
};

// Thrown by run() when simulated time would pass the limit.
class OutOfTime : public Error {
public:
  using Error::Error;
};

class EventCore final : public sc_core::sc_module {
public:
  EventCore(const sc_core::sc_module_name& name, Engine engine);

  Time now() const { return now_; }

  // Makes sure that the event runs at `time` or sooner. A time in the past means now.
  [[gnu::always_inline]] void schedule(Event& event, Time time) {
    time = std::max(time, now_);
    if (event.pending()) [[unlikely]] {
      if (event.time() <= time) return;
      wheel_.remove(event);
    }
    wheel_.insert(event, time, now_);
  }

  void cancel(Event& event) {
    if (event.pending()) wheel_.remove(event);
  }

  // Runs events up to and including `until`, which may be `never`. Returns whether one of them called stop().
  // What an event throws comes out of this call.
  bool run(Time until);
  void stop() { stopped_ = true; }

  void limit_time(Time limit) { limit_ = limit; }
  // Adds a function that is called between events, every millisecond or so of the host's time. It may throw, but
  // must not change the simulation.
  void on_heartbeat(std::function<void()> listener) { heartbeat_listeners_.push_back(std::move(listener)); }

  // For a bridge to other SystemC processes: before the first run, keep_step() stops the run-ahead for good;
  // afterwards, such a process calls synchronise() before it touches a model.
  void keep_step() { engine_ = Engine::systemc; }
  void synchronise();

private:
  void process();
  void run_events();
  void run_simultaneous(Event* event);
  bool kernel_has_reached(Time time);

  Engine engine_;
  Time now_ = 0;
  Time until_ = 0;
  Time limit_ = never;
  bool stopped_ = false;
  std::uint64_t events_run_ = 0;
  TimingWheel wheel_;
  sc_core::sc_event wake_;
  std::exception_ptr failure_;
  std::vector<std::function<void()>> heartbeat_listeners_;
};

}  // namespace triveni
