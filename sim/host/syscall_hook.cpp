// The C++ and OpenMP runtimes wait on futexes through syscall(), and some programs get time and randomness that way.
#include <linux/futex.h>
#include <sys/random.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <cstdarg>

#include "sim/host/clock.hpp"
#include "sim/host/interpose.hpp"
#include "sim/host/scheduler.hpp"

using namespace triveni;
using namespace triveni::host;

namespace {

using Arguments = std::array<long, 6>;

long real_syscall(long number, const Arguments& words) {
  return REAL(syscall)(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}

long wait_on_futex(const std::uint32_t* word, std::uint32_t expected, Time deadline) {
  // Another process, or code that calls the kernel directly, changes the word and wakes nobody here.
  const auto changed = [=] { return __atomic_load_n(word, __ATOMIC_SEQ_CST) != expected; };
  if (changed()) return with_errno(EAGAIN);
  listen_to(word);
  if (changed()) wake(word, INT_MAX);
  const Woken woken = park({.what = "another thread", .until = changed, .deadline = deadline, .interruptible = true});
  if (woken == Woken::ready) return 0;
  return with_errno(woken == Woken::timed_out ? ETIMEDOUT : EINTR);
}

// See futex(2).
long futex(Arguments words) {
  const auto* word = reinterpret_cast<const std::uint32_t*>(words[0]);
  const int operation = static_cast<int>(words[1]);
  const int value = static_cast<int>(words[2]);
  const auto* timeout = reinterpret_cast<const timespec*>(words[3]);
  switch (operation & FUTEX_CMD_MASK) {
    case FUTEX_WAIT:
    case FUTEX_WAIT_BITSET: {
      if (timeout == nullptr) return wait_on_futex(word, value, never);
      if (!is_valid(*timeout)) return with_errno(EINVAL);
      const clockid_t clock = (operation & FUTEX_CLOCK_REALTIME) != 0 ? CLOCK_REALTIME : CLOCK_MONOTONIC;
      const bool relative = (operation & FUTEX_CMD_MASK) == FUTEX_WAIT;
      return wait_on_futex(word, value, relative ? deadline_after(*timeout) : deadline_at(clock, *timeout));
    }
    case FUTEX_WAKE: {
      const int woken = wake(word, value);
      if (woken == value) return woken;
      words[2] = value - woken;
      return woken + real_syscall(SYS_futex, words);
    }
    default:
      wake(word, INT_MAX);  // Waiters must expect to be woken for nothing, so this covers every other kind of wake.
      return real_syscall(SYS_futex, words);
  }
}

}  // namespace

extern "C" long syscall(long number, ...) noexcept {
  Arguments words{};
  va_list list;
  va_start(list, number);
  for (long& word : words) word = va_arg(list, long);
  va_end(list);

  if (!simulated()) return real_syscall(number, words);
  switch (number) {
    case SYS_futex: return futex(words);
    case SYS_getrandom: return getrandom(reinterpret_cast<void*>(words[0]), words[1], words[2]);
    case SYS_clock_gettime: return clock_gettime(words[0], reinterpret_cast<timespec*>(words[1]));
    default: return real_syscall(number, words);
  }
}
