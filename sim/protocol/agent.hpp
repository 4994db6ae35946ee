// A model that does what a table says, as testers and teaching tools see it.
#pragma once

#include "sim/core/model.hpp"
#include "sim/protocol/table.hpp"

namespace triveni::protocol {

class Agent : public Model {
public:
  using Model::Model;
  using Watcher = Callback<void(const Agent&, Address line, Transition)>;

  virtual const Controller& table() const = 0;
  virtual State state_of(Address line) const = 0;
  // Before the first request: makes it keep and send real copies, where it would rely on the backing store.
  virtual void carry_data() = 0;

  // What it has of a line besides its state.
  struct Holding {
    const std::byte* bytes = nullptr;       // its own copy, of which a fill makes all bytes good
    ByteMask written = 0;                   // the bytes that are good without one
    std::uint64_t holders = 0;              // in a probe filter: a bit for each node
    const MessageQueue* waiting = nullptr;  // at a directory: the packets that it has put aside
  };
  virtual Holding inspect(Address /*line*/) const { return {}; }
  // For a line in a stable state: as if its way, or its entry in a probe filter, were needed.
  virtual void evict_line(Address /*line*/) {}

  // The watcher is called after each transition.
  void watch(Watcher watcher) { watcher_ = watcher; }

protected:
  Transition look_up(const Controller& table, State state, EventNumber event, unsigned guards, Address line) const {
    const Transition transition = table.at(state, event, guards);
    if (!transition.defined) [[unlikely]] {
      refuse_event(state, event, line, "has no transition");
    }
    return transition;
  }

  bool is_watched() const { return static_cast<bool>(watcher_); }
  void announce(Address line, Transition transition) const {
    if (watcher_) [[unlikely]] {
      watcher_(*this, line, transition);
    }
  }

  [[noreturn, gnu::noinline]] void refuse_event(State state, EventNumber event, Address line,
                                                std::string_view fault) const {
    throw Error("{}: controller '{}' of protocol '{}' {} for event {} in state {} (line {:#x})", path(), table().name,
                table().protocol, fault, table().events[event], table().states[state].name, line);
  }

private:
  Watcher watcher_;
};

}  // namespace triveni::protocol
