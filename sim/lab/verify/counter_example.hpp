// Plays the checker's trace on the real controllers, and keeps the moves as a script for the lab.
#pragma once

#include "sim/lab/script.hpp"
#include "sim/lab/verify/murphi.hpp"
#include "sim/lab/verify/rumur.hpp"

namespace triveni::lab {

struct CounterExample {
  Script script;
  std::string shown;  // what goes wrong on the bench; empty if the script does not bring the fault out there
};

CounterExample replay(const MurphiModel& model, const Exploration& exploration, const std::string& protocol);

}  // namespace triveni::lab
