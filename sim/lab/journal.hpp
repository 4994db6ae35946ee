// What one move of the bench led to, in order.
#pragma once

#include <variant>

#include "sim/lab/layout.hpp"
#include "sim/protocol/table.hpp"

namespace triveni::lab {

using Place = std::size_t;  // index into Setup::places()

// A message, from its sending until it is delivered.
struct Flight {
  std::size_t number = 0;  // in order of sending
  std::string_view name;
  Place from = 0;
  Place to = 0;
  std::optional<std::size_t> line;  // a fence has none
  Values values;
  bool has_data = false;
  bool is_of_protocol = false;
  bool is_answer = false;
  Message* message = nullptr;
};

struct Transitioned {
  Place place;
  std::size_t line;
  protocol::Transition transition;
};

// A store that was over before a load began, and that the load did not see.
struct MissedStore {
  std::string agent;
  Word value = 0;
  bool breaks_coherence = false;  // no fence was needed to see it
};

struct Progressed {
  enum class Stage : std::uint8_t {
    buffered,   // a store is in its core's buffer
    posted,     // a device goes on without waiting for its store
    forwarded,  // a load has its value from the store buffer
    held_up,    // by the agent's earlier stores
    completed,
  };

  Operation operation;
  Stage stage;
  Word value = 0;  // that it read
  std::optional<MissedStore> missed;
};

using Journal = std::vector<std::variant<Flight, Transitioned, Progressed>>;

}  // namespace triveni::lab
