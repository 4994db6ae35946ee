// Which memory a GPU kernel reads and writes, and which of it *steers* the kernel: its values reach a branch, the
// execution mask or an address. Other values may be wrong without changing anything that takes time.
#pragma once

#include <cstdint>
#include <vector>

#include "sim/isa/code_object.hpp"

namespace triveni::driver {

// A set of places in memory, with a bit for each.
using Places = std::uint64_t;

namespace place {
inline constexpr Places anywhere = 1;  // by a pointer that the analysis cannot follow
inline constexpr Places program = 2;   // the code object's own variables and constants
}  // namespace place

struct DataFlow {
  struct Pointer {
    std::uint32_t offset;  // among the arguments
    Places place;
  };

  std::vector<Pointer> pointers;
  Places reads = 0;
  Places writes = 0;
  Places steering = 0;
  bool may_spin = false;  // it steers by loads that bypass the L1, so work-groups may wait for each other
};

// From the machine code alone, so it holds for all arguments and data. Where in doubt, it says more.
DataFlow trace_data_flow(const gcn::CodeObject& code, const gcn::KernelInfo& kernel);

}  // namespace triveni::driver
