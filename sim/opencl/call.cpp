#include "sim/opencl/call.hpp"

namespace triveni::opencl {
namespace {

std::vector<Callback>& due_callbacks() {
  static auto& callbacks = *new std::vector<Callback>;
  return callbacks;
}

}  // namespace

void call_on_return(Callback callback) { due_callbacks().push_back(std::move(callback)); }

void call_when_finished(driver::CommandId command, Callback callback) {
  session::when_finished(command, [callback = std::move(callback)]() mutable {
    in_turn([&] { call_on_return(std::exchange(callback, nullptr)); });
  });
}

std::vector<Callback> take_due_callbacks() { return std::exchange(due_callbacks(), {}); }

void run_callbacks(std::vector<Callback> callbacks) {
  for (const Callback& callback : callbacks) callback();
  // They may hold the last reference to an object.
  in_turn([&] { callbacks.clear(); });
}

}  // namespace triveni::opencl
