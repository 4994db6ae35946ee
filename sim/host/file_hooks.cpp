// Waiting for files. With none to watch, this is a sleep. Otherwise it takes real time, and if it times out that much
// simulated time has passed too, or an event loop would wait for its next timer for ever.
#include <poll.h>
#include <sys/epoll.h>
#include <sys/select.h>

#include <optional>

#include "sim/host/clock.hpp"
#include "sim/host/interpose.hpp"

using namespace triveni;
using namespace triveni::host;

namespace {

using Timeout = std::optional<timespec>;

Timeout timeout_of(const timespec* duration) { return duration != nullptr ? Timeout(*duration) : std::nullopt; }

Timeout timeout_of(const timeval* duration) {
  if (duration == nullptr) return std::nullopt;
  return timespec{duration->tv_sec + duration->tv_usec / 1'000'000, duration->tv_usec % 1'000'000 * 1000};
}

Timeout timeout_of(int milliseconds) {
  if (milliseconds < 0) return std::nullopt;
  return timespec{milliseconds / 1000, milliseconds % 1000 * 1'000'000L};
}

template <typename RealWait>
int wait_for_files(bool only_sleeps, const Timeout& timeout, RealWait real_wait) {
  if (!simulated() || !timeout) return real_wait();
  if (only_sleeps) return nanosleep(&*timeout, nullptr);
  const Time deadline = deadline_after(*timeout);
  const int ready = real_wait();
  if (ready == 0 && deadline != never) advance_to(deadline);
  return ready;
}

}  // namespace

extern "C" {

int select(int count, fd_set* readable, fd_set* writable, fd_set* failed, timeval* timeout) {
  const bool only_sleeps = count == 0 || (readable == nullptr && writable == nullptr && failed == nullptr);
  const int ready = wait_for_files(only_sleeps, timeout_of(timeout),
                                   [&] { return REAL(select)(count, readable, writable, failed, timeout); });
  if (ready == 0 && timeout != nullptr) *timeout = {};
  return ready;
}

int pselect(int count, fd_set* readable, fd_set* writable, fd_set* failed, const timespec* timeout,
            const sigset_t* mask) {
  return wait_for_files(count == 0 && mask == nullptr, timeout_of(timeout),
                        [&] { return REAL(pselect)(count, readable, writable, failed, timeout, mask); });
}

int poll(pollfd* files, nfds_t count, int timeout) {
  return wait_for_files(count == 0, timeout_of(timeout), [&] { return REAL(poll)(files, count, timeout); });
}

int ppoll(pollfd* files, nfds_t count, const timespec* timeout, const sigset_t* mask) {
  return wait_for_files(count == 0 && mask == nullptr, timeout_of(timeout),
                        [&] { return REAL(ppoll)(files, count, timeout, mask); });
}

int epoll_pwait(int set, epoll_event* events, int room, int timeout, const sigset_t* mask) {
  return wait_for_files(false, timeout_of(timeout),
                        [&] { return REAL(epoll_pwait)(set, events, room, timeout, mask); });
}

int epoll_wait(int set, epoll_event* events, int room, int timeout) {
  return epoll_pwait(set, events, room, timeout, nullptr);
}

}  // extern "C"
