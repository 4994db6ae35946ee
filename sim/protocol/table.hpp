// A cache controller's behaviour as data: for each state, event and guard, the actions and the next state.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace triveni::protocol {

// Index into Controller::states. A line that is not in the cache is in the first state.
using State = std::uint8_t;
inline constexpr State absent = 0;

enum class Trigger : std::uint8_t { load, store, atomic, fill, evict, acquire, release };
inline constexpr auto trigger_names =
    std::to_array<std::string_view>({"load", "store", "atomic", "fill", "evict", "acquire", "release"});

// Bits, so that all that is true of a request is one small number.
enum Guard : std::uint8_t {
  uncached = 1,           // the page's memory type forbids caching
  globally_coherent = 2,  // the instruction must see other compute units' stores
  completes_line = 4,     // with this store, every byte of the line is dirty
};
inline constexpr auto guard_names =
    std::to_array<std::string_view>({"uncached", "globally_coherent", "completes_line"});
inline constexpr unsigned guard_combinations = 1U << guard_names.size();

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
inline constexpr auto action_names = std::to_array<std::string_view>(
    {"allocate", "fetch", "wait", "install", "update", "write_back", "read", "write", "operate", "forward"});

struct Transition {
  bool defined = false;
  State next = absent;
  std::uint16_t action_bits = 0;

  template <typename... Actions>
  bool does(Actions... any) const {
    return (action_bits & ((1U << static_cast<unsigned>(any)) | ...)) != 0;
  }
};

struct StateInfo {
  std::string name;
  std::string doc;
  bool transient = false;
};

struct Controller {
  std::vector<StateInfo> states;
  std::vector<Transition> transitions;

  static std::size_t index(State state, Trigger trigger, unsigned guards) {
    return (state * trigger_names.size() + static_cast<std::size_t>(trigger)) * guard_combinations + guards;
  }
  Transition at(State state, Trigger trigger, unsigned guards = 0) const {
    return transitions[index(state, trigger, guards)];
  }
};

using Protocol = std::map<std::string, Controller>;

// Reads and compiles a table. A mistake in it is an Error that names the file and line.
Protocol load(const std::filesystem::path& file);

// The file of a bundled protocol, or the path itself if it is one.
std::filesystem::path locate(const std::string& name_or_path);

}  // namespace triveni::protocol
