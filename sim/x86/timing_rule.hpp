// Which of a program's threads run on the simulated cores. A live run and a replay must agree on it.
#pragma once

#include "sim/x86/processor.hpp"

namespace triveni::x86 {

// `is_lone` says that the thread is the first or the one for callbacks, and that nothing pins it to its core.
// `has_company()` says that another thread runs or that a command is in flight.
template <typename Condition>
bool is_timed(HostCode setting, bool is_lone, Condition has_company) {
  if (setting != HostCode::concurrent) return setting == HostCode::all;
  return !is_lone || has_company();
}

}  // namespace triveni::x86
