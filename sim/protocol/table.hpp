// A controller's behaviour as data: for each state, event and guard, the actions and the next state.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "sim/core/socket.hpp"

namespace triveni::protocol {

// Index into Controller::states. A line that a controller knows nothing of is in the first state.
using State = std::uint8_t;
inline constexpr State absent = 0;

// Index into Controller::events: those of the controller's vocabulary, then the protocol's messages.
using EventNumber = std::uint8_t;

// A guard or an action: its name in a table, and what it is in the models of configs/murphi.
struct Term {
  std::string_view name;
  std::string_view murphi;
};

template <std::size_t Count>
constexpr auto names_of(const std::array<Term, Count>& terms) {
  std::array<std::string_view, Count> names;
  for (std::size_t index = 0; index < Count; ++index) names[index] = terms[index].name;
  return names;
}

// What the tables of caches that take no probes, and are coherent only at fences, are made of.
namespace fenced {

enum Trigger : EventNumber { load, store, atomic, fill, evict, acquire, release };
inline constexpr auto trigger_names =
    std::to_array<std::string_view>({"load", "store", "atomic", "fill", "evict", "acquire", "release"});

// Bits, so that all that is true of a request is one small number.
enum Guard : std::uint8_t {
  uncached = 1,           // the page's memory type forbids caching
  globally_coherent = 2,  // the instruction must see other compute units' stores
  completes_line = 4,     // with this store, every byte of the line is dirty
};
inline constexpr auto guard_terms = std::to_array<Term>({
    {"uncached", "message.uncached"},
    {"globally_coherent", "message.globally_coherent"},
    {"completes_line", "CompletesLine(line, message)"},
});
inline constexpr auto guard_names = names_of(guard_terms);

enum class Action : std::uint8_t {
  allocate,    // take a way, evicting the least recently used line
  fetch,       // ask the next level for the line
  wait,        // keep the request, to be tried again after the fill
  install,     // copy the fill into the line, around its dirty bytes
  update,      // copy the store's bytes into the line
  write_back,  // send the dirty bytes to the next level
  read,        // answer with the line
  write,       // copy the store's bytes into the line, mark them dirty, and answer
  operate,     // perform the atomic on the line, mark its bytes dirty, and answer
  forward,     // let the next level answer
};
inline constexpr auto action_terms = std::to_array<Term>({
    {"allocate", "line.value := old"},
    {"fetch", "Fetch(line)"},
    {"wait", "Push(line.waiting, message)"},
    {"install", "if !line.dirty.x then line.value := message.value end"},
    {"update", "if message.bytes.x then line.value := message.value end"},
    {"write_back", "WriteBack(line)"},
    {"read", "Answer(message, line.value)"},
    {"write", "Write(line, message); Answer(message, line.value)"},
    {"operate", "line.dirty.x := true; Answer(message, line.value)"},
    {"forward", "Push(line.out, message)"},
});
inline constexpr auto action_names = names_of(action_terms);

}  // namespace fenced

// What the tables of coherent caches, directories and bridges are made of.
namespace coherent {

enum Trigger : EventNumber {
  load,
  store,   // to a cache, an atomic is a store too
  atomic,  // only at a bridge
  evict,   // a cache needs the line's way, or a probe filter its entry
  ready,   // memory and every probed cache have answered
  first_message,
};
inline constexpr auto trigger_names = std::to_array<std::string_view>({"load", "store", "atomic", "evict", "ready"});

enum Guard : std::uint8_t {
  dirty = 1,        // the directory's copy is newer than memory, and no cache will write it back
  shared = 2,       // a cache other than the requester may hold the line
  owns_region = 4,  // no other cache holds any line of this region
};
inline constexpr auto guard_terms = std::to_array<Term>({
    {"dirty", "line.dirty"},
    {"shared", "Shared()"},
    {"owns_region", "line.owns_region"},
});
inline constexpr auto guard_names = names_of(guard_terms);

enum class Action : std::uint8_t {
  allocate,      // take a way, evicting the least recently used line
  remember,      // count the sender among those that may hold the line
  forget,        // no longer count it
  install,       // copy the data that has arrived into the line
  mark_dirty,    // make the guard `dirty` true
  perform,       // carry out the load, store or atomic on the line; a cache then answers it
  probe,         // send a message to each cache but the requester that may hold the line
  read_memory,   // ask memory for the line
  write_memory,  // write the line to memory, which makes `dirty` false
  send,          // send a message to the directory, or from there to the requester
  answer,        // let a bridge's request return
  wait,          // put the event aside, to be tried again when the line's state has changed
};
inline constexpr auto action_terms = std::to_array<Term>({
    {"allocate", "line.fresh := false"},
    {"remember", "sender.is_holder := true"},
    {"forget", "sender.is_holder := false"},
    {"install", "line.known := true; line.fresh := message.fresh"},
    {"mark_dirty", "line.dirty := true"},
    {"perform", "Perform(line)"},
    {"probe", "Probe(probed)"},
    {"read_memory", "ReadMemory(line)"},
    {"write_memory", "WriteMemory(line); line.dirty := false"},
    {"send", "Send(line, sent)"},
    {"answer", "Answer(line)"},
    {"wait", ""},  // the access stays with the line, or the message on its link
});
inline constexpr auto action_names = names_of(action_terms);

}  // namespace coherent

inline constexpr unsigned guard_combinations = 8;

template <typename... Actions>
constexpr unsigned action_bits(Actions... actions) {
  return ((1U << static_cast<unsigned>(actions)) | ...);
}

// What happens in one case. Its actions run in the order of their enumeration.
struct Transition {
  bool defined = false;
  State next = absent;
  std::uint16_t actions = 0;
  std::uint8_t sent = 0;     // the message of `send`, as an index into Protocol::messages
  std::uint8_t probed = 0;   // that of `probe`
  std::uint16_t number = 0;  // index into Controller::cases

  template <typename... Actions>
  bool does(Actions... any) const {
    return (actions & action_bits(any...)) != 0;
  }
};

struct StateInfo {
  std::string name;
  std::string doc;
  bool transient = false;
  Permission permission = Permission::none;  // declared by coherent caches only
};

// A row as it was written.
struct Row {
  std::string origin;     // "file:line"
  std::string subject;    // "load, store in I"
  std::string condition;  // " if uncached", or nothing
};

// One of the states and one of the events of a row, to which it does apply.
struct Case {
  std::size_t row;
  State state;
  EventNumber event;
};

enum class Role : std::uint8_t { fenced_cache, cache, directory, bridge };

struct Controller {
  Role role = Role::fenced_cache;
  std::string name;
  std::string protocol;  // its name
  std::vector<StateInfo> states;
  std::vector<std::string> events;
  std::vector<Row> rows;
  std::vector<Case> cases;
  unsigned guards_used = 0;
  std::uint64_t transient_states = 0;  // a bit for each
  std::vector<Transition> transitions;

  static constexpr std::size_t most_states = 64;

  std::size_t index(State state, EventNumber event, unsigned guards) const {
    return (state * events.size() + event) * guard_combinations + guards;
  }
  Transition at(State state, EventNumber event, unsigned guards = 0) const {
    return transitions[index(state, event, guards)];
  }
  bool is_transient(State state) const { return (transient_states >> state & 1) != 0; }
};

}  // namespace triveni::protocol
