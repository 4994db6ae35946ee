#include "sim/host/real.hpp"

#include <dlfcn.h>
#include <pthread.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <ctime>

#include "sim/host/interpose.hpp"

namespace triveni::host {

// Other libraries' constructors call in before ours would run, so nothing here needs one.

void* find_real(const char* name, std::atomic<void*>& cache) {
  void* function = cache.load(std::memory_order_relaxed);
  if (function != nullptr) return function;
  function = dlsym(RTLD_NEXT, name);
  if (function == nullptr) function = dlsym(RTLD_DEFAULT, name);  // The C library was loaded before this one.
  cache.store(function, std::memory_order_relaxed);
  return function;
}

bool preloaded() {
  enum class Answer : char { unknown, no, yes };
  static constinit std::atomic<Answer> answer;
  if (answer.load(std::memory_order_relaxed) == Answer::unknown && environ != nullptr) {
    const char* list = std::getenv("LD_PRELOAD");
    answer = list != nullptr && std::strstr(list, "libtriveni-host") != nullptr ? Answer::yes : Answer::no;
  }
  return answer.load(std::memory_order_relaxed) == Answer::yes;
}

// The program may change its environment once it runs.
[[gnu::constructor]] static void read_environment() { preloaded(); }

std::atomic<int>& inside_depth() {
  static constinit thread_local std::atomic<int> depth;
  return depth;
}

Inside::Inside() {
  if (inside_depth()++ == 0) pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state_);
}

Inside::~Inside() {
  if (--inside_depth() == 0) pthread_setcancelstate(cancel_state_, nullptr);
}

std::chrono::nanoseconds real_time() {
  timespec time{};
  REAL(clock_gettime)(CLOCK_MONOTONIC, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

void real_sleep(std::chrono::nanoseconds duration) {
  timespec left{duration.count() / std::nano::den, duration.count() % std::nano::den};
  while (REAL(nanosleep)(&left, &left) != 0 && errno == EINTR) {
  }
}

}  // namespace triveni::host
