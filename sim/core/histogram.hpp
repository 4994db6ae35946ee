// A distribution of times. Each power of two has 32 buckets, so a bucket is at most 3% wide.
#pragma once

#include <algorithm>
#include <bit>
#include <string>
#include <vector>

#include "sim/core/units.hpp"

namespace triveni {

class Histogram {
public:
  void add(Time time) {
    const std::size_t bucket = bucket_of(time);
    if (bucket >= counts_.size()) [[unlikely]] {
      counts_.resize(bucket + 1);
    }
    ++counts_[bucket];
    sum_ += time;
    most_ = std::max(most_, time);
  }

  std::uint64_t count() const;
  // The middle of the bucket that holds the time which this share of all times do not exceed.
  double quantile(double share) const;
  // As stats.json has it. There must be at least one time.
  std::string json() const;

private:
  static constexpr int precision = 5;

  static std::size_t bucket_of(Time time) {
    const int shift = std::bit_width(time | Time{1} << precision) - 1 - precision;
    return (static_cast<std::size_t>(shift) << precision) + (time >> shift);
  }
  static Time start_of(std::size_t bucket);

  std::vector<std::uint64_t> counts_;
  __uint128_t sum_ = 0;
  Time most_ = 0;
};

// The latencies of requests. An atomic counts as a read, since its requester waits for data.
struct Latencies {
  Histogram reads;
  Histogram writes;
};

}  // namespace triveni
