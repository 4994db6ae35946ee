// glibc builds C11's threads on its own pthreads without going through our hooks, so they are rebuilt on those here.
#include <pthread.h>
#include <threads.h>

#include <cerrno>
#include <cstdint>

namespace {

int to_c11(int error) {
  switch (error) {
    case 0: return thrd_success;
    case ETIMEDOUT: return thrd_timedout;
    case ENOMEM: return thrd_nomem;
    default: return thrd_error;
  }
}

pthread_mutex_t* posix(mtx_t* mutex) { return reinterpret_cast<pthread_mutex_t*>(mutex); }
pthread_cond_t* posix(cnd_t* condition) { return reinterpret_cast<pthread_cond_t*>(condition); }

}  // namespace

extern "C" {

int thrd_create(thrd_t* thread, thrd_start_t routine, void* argument) {
  // An int comes back in the same register as a pointer.
  const auto start = reinterpret_cast<void* (*)(void*)>(reinterpret_cast<std::uintptr_t>(routine));
  return to_c11(pthread_create(thread, nullptr, start, argument));
}

int thrd_join(thrd_t thread, int* result) {
  void* value = nullptr;
  const int error = pthread_join(thread, &value);
  if (error == 0 && result != nullptr) *result = static_cast<int>(reinterpret_cast<std::uintptr_t>(value));
  return to_c11(error);
}

int mtx_lock(mtx_t* mutex) { return to_c11(pthread_mutex_lock(posix(mutex))); }
int mtx_timedlock(mtx_t* mutex, const timespec* time) { return to_c11(pthread_mutex_timedlock(posix(mutex), time)); }
int cnd_signal(cnd_t* condition) { return to_c11(pthread_cond_signal(posix(condition))); }
int cnd_broadcast(cnd_t* condition) { return to_c11(pthread_cond_broadcast(posix(condition))); }
int cnd_wait(cnd_t* condition, mtx_t* mutex) { return to_c11(pthread_cond_wait(posix(condition), posix(mutex))); }

int cnd_timedwait(cnd_t* condition, mtx_t* mutex, const timespec* time) {
  return to_c11(pthread_cond_timedwait(posix(condition), posix(mutex), time));
}

}  // extern "C"
