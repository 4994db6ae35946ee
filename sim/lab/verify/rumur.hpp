// Has rumur turn a Murphi model into a program that explores all its states, and runs that.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace triveni::lab {

using Valuation = std::map<std::string, std::string>;

struct Firing {
  std::string rule;
  Valuation parameters;
  Valuation state;  // afterwards, by names such as "cache[Cache_0].state"
};

struct Exploration {
  std::uint64_t states = 0;
  std::map<std::string, std::uint64_t> covers;
  std::string error;          // empty if every property holds
  std::vector<Firing> trace;  // from the start state to the error
};

// The code that prints a trace is most of the program, and slow to optimise. So a program with it is not
// optimised, which suits a small model or an early error.
enum class Tracing : bool { off, on };

// Throws an Error if a tool is missing or fails.
Exploration explore(const std::string& model, Tracing tracing);

}  // namespace triveni::lab
