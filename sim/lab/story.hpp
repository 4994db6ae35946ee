// Says in words what a move did, and why. What it says of states and messages comes from the table's own docs.
#pragma once

#include "sim/lab/machine.hpp"

namespace triveni::lab {

struct Sentence {
  std::string text;
  std::optional<Transitioned> transition;  // if it is about one
  bool is_warning = false;
};

// "GetS for x arrives at directory from core0", or "core0 store x 1". Call it before the move.
std::string headline_of(const Step& move, const Machine& machine);
// Of the move that the machine has just made.
std::vector<Sentence> story_of(const Step& move, const Machine& machine);

// "x=1 y=2", or nothing.
std::string to_text(const Values& values, const Layout& layout);
// As a table has them: "install, send Unblock".
std::string actions_of(protocol::Transition transition, protocol::Role role, const protocol::Protocol& protocol);

}  // namespace triveni::lab
