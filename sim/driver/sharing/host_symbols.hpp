// The functions, variables and source lines of the process that the simulator is loaded into.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "sim/core/units.hpp"

struct Dwfl;

namespace triveni::driver {

class HostSymbols {
public:
  struct Variable {
    std::string name;
    Address start;
    std::uint64_t bytes;
  };

  // If the addresses are not this process's, it knows none.
  explicit HostSymbols(bool is_live) : is_live_(is_live) {}

  // "main.cpp:12" for code built with -g; otherwise a function, or at worst the address.
  std::string source_of(Address pc);
  std::optional<Variable> variable_at(Address address);

private:
  Dwfl* modules();

  bool is_live_;
  std::shared_ptr<Dwfl> modules_;
};

}  // namespace triveni::driver
