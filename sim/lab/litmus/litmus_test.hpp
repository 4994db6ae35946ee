// A litmus test: a few short threads, and which of their outcomes the memory model allows. docs/litmus.md has the
// format.
#pragma once

#include <set>

#include "sim/lab/script.hpp"

namespace triveni::lab {

inline constexpr int litmus_format = 1;

// A value for each of LitmusTest::results.
using Outcome = std::vector<Word>;

struct LitmusTest {
  struct Instruction {
    Operation operation;
    std::optional<std::size_t> result;  // where what it reads goes
  };
  using Thread = std::vector<Instruction>;

  std::string name;
  std::string title;
  Setup setup;  // the nth agent runs the nth thread
  std::vector<Thread> threads;
  std::vector<std::string> results;  // the registers, and then the variables whose final values count
  std::size_t registers = 0;

  std::set<Outcome> sequential;  // those of some interleaving of the threads
  std::set<Outcome> allowed;     // besides; every other is forbidden
  std::set<Outcome> forbidden;   // those worth showing even if they never occur

  bool permits(const Outcome& outcome) const { return sequential.contains(outcome) || allowed.contains(outcome); }
  // "r0=1 r1=0"
  std::string text_of(const Outcome& outcome) const;
};

// A bundled test, or a path. A mistake in it is an Error that names the file and line.
LitmusTest read_litmus_test(const std::string& name_or_path);
std::vector<std::string> bundled_litmus_tests();

// Throws an Error if there are too many interleavings.
std::set<Outcome> sequential_outcomes(const LitmusTest& test);

}  // namespace triveni::lab
