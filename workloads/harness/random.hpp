#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace workload {

// The same inputs on every host, which the standard library's distributions do not promise.
class Random {
public:
  // The high half of a linear congruential generator with Knuth's MMIX constants.
  std::uint32_t word() {
    state_ = state_ * 6364136223846793005U + 1442695040888963407U;
    return state_ >> 32;
  }

  int below(int limit) { return static_cast<int>(std::uint64_t{word()} * limit >> 32); }

  float between(float low, float high) { return low + (high - low) * 0x1p-24F * static_cast<float>(word() >> 8); }

  std::vector<std::uint32_t> words(std::size_t count);
  std::vector<float> floats(std::size_t count, float low, float high);

private:
  std::uint64_t state_ = 1;
};

}  // namespace workload
