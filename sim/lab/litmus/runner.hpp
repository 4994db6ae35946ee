// Runs a litmus test on the lab's bench, in an order that a seed chooses.
#pragma once

#include <map>

#include "sim/lab/litmus/litmus_test.hpp"

namespace triveni::lab {

struct Tally {
  std::uint64_t runs = 0;
  Script shortest;  // of those runs
};

struct LitmusResult {
  std::map<Outcome, Tally> outcomes;
  Tally faults;  // runs in which the protocol broke; the script's note says how
};

LitmusResult run_litmus_test(const LitmusTest& test, std::uint64_t first_seed, std::uint64_t seeds);

}  // namespace triveni::lab
