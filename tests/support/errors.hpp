#pragma once

#include <string>

#include "sim/core/error.hpp"

namespace triveni::testing {

// The text of the Error that an action throws.
template <typename Action>
std::string error_of(Action action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "(no error)";
}

}  // namespace triveni::testing
