// Every source of entropy gives the same numbers in every run.
#include <pthread.h>
#include <sys/random.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <cstring>

#include "sim/host/interpose.hpp"

using namespace triveni::host;

namespace {

constinit std::atomic<std::uint64_t> random_state;

// SplitMix64 (Steele, Lea and Flood), whose state is a counter and so needs no lock.
std::uint64_t next_random() {
  std::uint64_t bits = random_state += 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

void fill_randomly(void* buffer, std::size_t size) {
  for (std::size_t done = 0; done < size; done += sizeof(std::uint64_t)) {
    const std::uint64_t bits = next_random();
    std::memcpy(static_cast<char*>(buffer) + done, &bits, std::min(sizeof bits, size - done));
  }
}

// Each child of a fork gets numbers of its own.
[[gnu::constructor]] void split_at_forks() {
  const auto in_parent = [] {
    if (simulated()) next_random();
  };
  pthread_atfork(nullptr, in_parent, [] { random_state = next_random(); });
}

}  // namespace

extern "C" {

ssize_t getrandom(void* buffer, size_t size, unsigned flags) {
  if (!simulated()) return REAL(getrandom)(buffer, size, flags);
  fill_randomly(buffer, size);
  return static_cast<ssize_t>(size);
}

int getentropy(void* buffer, size_t size) {
  constexpr size_t most_bytes = 256;
  if (!simulated() || size > most_bytes) return REAL(getentropy)(buffer, size);
  fill_randomly(buffer, size);
  return 0;
}

void arc4random_buf(void* buffer, size_t size) noexcept {
  if (!simulated()) return REAL(arc4random_buf)(buffer, size);
  fill_randomly(buffer, size);
}

std::uint32_t arc4random() noexcept { return simulated() ? next_random() : REAL(arc4random)(); }

std::uint32_t arc4random_uniform(std::uint32_t bound) noexcept {
  return simulated() ? next_random() % std::max(bound, 1U) : REAL(arc4random_uniform)(bound);
}

// std::random_device::_M_getval() of libstdc++, which would use the processor's own generator.
unsigned draw_from_random_device(void* device) asm("_ZNSt13random_device9_M_getvalEv");
unsigned draw_from_random_device(void* /*device*/) { return arc4random(); }

}  // extern "C"
