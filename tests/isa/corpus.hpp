// Instructions of every kind that llvm-mc accepts for Kaveri, found without the simulator's own table.
#pragma once

#include <string>
#include <vector>

#include "tests/isa/toolchain.hpp"

namespace triveni::testing {

// Every mnemonic in LLVM's assembler that it does not call unsupported on Kaveri.
std::vector<std::string> kaveri_mnemonics();

struct Sample : Assembled {
  std::string mnemonic;
};

// Each form of each mnemonic, with up to `variants` seeded choices of operands and options.
std::vector<Sample> make_corpus(const std::vector<std::string>& mnemonics, unsigned variants);

}  // namespace triveni::testing
