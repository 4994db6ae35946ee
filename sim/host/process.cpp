#include "sim/host/process.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>

#include "sim/host/interpose.hpp"
#include "sim/host/scheduler.hpp"

using namespace triveni::host;

namespace {

constinit std::atomic<sighandler_t> termination_handler;

bool is_caught(int number) {
  return is_crash(number) || std::ranges::count(std::array{SIGINT, SIGTERM, SIGHUP, SIGPIPE}, number) != 0;
}

sighandler_t shown_to_program(sighandler_t handler) { return handler == termination_handler ? SIG_DFL : handler; }

sighandler_t put_in_force(int number, sighandler_t handler) {
  const bool ours = handler == SIG_DFL && is_caught(number) && termination_handler != nullptr;
  return ours ? termination_handler.load() : handler;
}

}  // namespace

bool triveni::host::is_crash(int signal) {
  return std::ranges::count(std::array{SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT}, signal) != 0;
}

void triveni::host::catch_termination(void (*handler)(int)) {
  termination_handler = handler;
  for (int number = 1; number < NSIG; ++number) {
    if (!is_caught(number)) continue;
    struct sigaction action{};
    REAL(sigaction)(number, nullptr, &action);
    if (action.sa_handler == SIG_DFL) REAL(signal)(number, handler);
  }
}

void triveni::host::die_by(int signal) {
  REAL(signal)(signal, SIG_DFL);
  sigset_t only{};
  sigaddset(&only, signal);
  pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
  raise(signal);
  REAL(_exit)(128 + signal);  // The first process of a container is immune to the default action.
  __builtin_unreachable();
}

extern "C" {

// Python, for one, handles Ctrl-C, restores the default action and then sends itself the signal.
int sigaction(int number, const struct sigaction* action, struct sigaction* previous) noexcept {
  struct sigaction changed{};
  if (action != nullptr) {
    changed = *action;
    changed.sa_handler = put_in_force(number, action->sa_handler);
  }
  const int result = REAL(sigaction)(number, action != nullptr ? &changed : nullptr, previous);
  if (result == 0 && previous != nullptr) previous->sa_handler = shown_to_program(previous->sa_handler);
  return result;
}

sighandler_t signal(int number, sighandler_t handler) noexcept {
  return shown_to_program(REAL(signal)(number, put_in_force(number, handler)));
}

void _exit(int status) {  // NOLINT(bugprone-reserved-identifier)
  if (simulated() && attached() != nullptr) attached()->exiting();
  REAL(_exit)(status);
  __builtin_unreachable();
}

void _Exit(int status) noexcept { _exit(status); }  // NOLINT(bugprone-reserved-identifier)

}  // extern "C"
