#include "sim/core/event_core.hpp"

#include "sim/core/quantity.hpp"

namespace triveni {
namespace {
constexpr std::uint64_t events_per_heartbeat = 1024;
}

EventCore::EventCore(const sc_core::sc_module_name& name, Engine engine) : sc_module(name), engine_(engine) {
  SC_HAS_PROCESS(EventCore);
  SC_METHOD(process);
  sensitive << wake_;
  dont_initialize();
}

bool EventCore::run(Time until) {
  until_ = until;
  stopped_ = false;
  wake_.notify(sc_core::SC_ZERO_TIME);
  sc_core::sc_start();
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  return stopped_;
}

void EventCore::synchronise() {
  now_ = sc_core::sc_time_stamp().value();
  wake_.notify(sc_core::SC_ZERO_TIME);
}

void EventCore::process() {
  try {
    run_events();
  } catch (...) {
    // The kernel would turn the exception into a report of its own and refuse to go on.
    failure_ = std::current_exception();
    sc_core::sc_pause();
  }
}

void EventCore::run_events() {
  const Time last = std::min(until_, limit_);
  while (!stopped_) {
    Event* event = wheel_.first(now_);
    // With nothing to do, only a bridged process can wake us; if there is none, the kernel starves and returns.
    if (event == nullptr && until_ == never) return;
    const bool due = event != nullptr && event->time() <= last;
    const Time next = due ? event->time() : last;
    if (engine_ == Engine::systemc && !kernel_has_reached(next)) return;
    now_ = next;
    if (!due) {
      if (until_ > limit_)
        throw OutOfTime("simulated time reached the limit of {}", format_quantity(limit_, Unit::time));
      break;
    }
    wheel_.remove(*event);
    run_simultaneous(event);
  }
  sc_core::sc_pause();
}

inline void EventCore::run_simultaneous(Event* event) {
  const Time time = now_;
  do {
    event->run();
    if (++events_run_ % events_per_heartbeat == 0) [[unlikely]] {
      for (const auto& listener : heartbeat_listeners_) listener();
    }
    event = stopped_ ? nullptr : wheel_.take_another_at(time);
  } while (event != nullptr);
}

bool EventCore::kernel_has_reached(Time time) {
  const Time kernel_time = sc_core::sc_time_stamp().value();
  if (kernel_time == time) return true;
  wake_.notify(sc_core::sc_time::from_value(time - kernel_time));
  return false;
}

}  // namespace triveni
