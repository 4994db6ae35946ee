// The boundary between the program's code and the simulator's, in both directions.
#pragma once

#include <functional>
#include <vector>

#include "sim/driver/session.hpp"
#include "sim/opencl/object.hpp"

namespace triveni::opencl {

namespace session = driver::session;

// Code of the program. It runs outside any turn, so that it sees simulated clocks and may block.
using Callback = std::function<void()>;

// Runs it just before the current API call returns.
void call_on_return(Callback callback);
// Runs it on the thread for callbacks.
void call_when_finished(driver::CommandId command, Callback callback);

std::vector<Callback> take_due_callbacks();
void run_callbacks(std::vector<Callback> callbacks);

// Any exception but a Failure, such as a kernel's fault, ends the run.
Failure attempt(auto&& action) noexcept {
  try {
    action();
    return {CL_SUCCESS};
  } catch (const Failure& failure) {
    return failure;
  } catch (const std::bad_alloc&) {
    return {CL_OUT_OF_HOST_MEMORY};
  } catch (const std::exception& error) {
    session::fail(error);
  }
}

// The frame of every API call.
Failure in_turn(auto&& action) {
  Failure outcome{};
  std::vector<Callback> due;
  {
    const session::Turn turn;
    outcome = attempt(action);
    due = take_due_callbacks();
  }
  if (!due.empty()) run_callbacks(std::move(due));
  return outcome;
}

}  // namespace triveni::opencl
