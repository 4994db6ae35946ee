// Every counter's value at a bounded number of times. It needs no event of its own, so it can neither change the
// simulation nor keep an idle machine going: it looks whenever it is given the chance, if enough time has passed.
#pragma once

#include "sim/core/counter.hpp"
#include "sim/core/units.hpp"
#include "sim/driver/profile/json_writer.hpp"

namespace triveni::driver {

class CounterHistory {
public:
  static constexpr std::size_t most_samples = 512;

  explicit CounterHistory(const Counters& counters) : counters_(counters) {}

  void consider(Time now) {
    if (now >= next_) take_sample(now);
  }
  // Takes a last sample, and writes by how much each counter has grown from each sample to the next.
  void write(Time now, JsonWriter& json);

private:
  struct Sample {
    Time time;
    std::vector<std::uint64_t> values;
  };

  void take_sample(Time now);
  void thin_out();

  const Counters& counters_;
  std::vector<Sample> samples_;
  Time interval_ = nanosecond;  // time is cut into intervals, of which each keeps its first sample
  Time next_ = interval_;
};

}  // namespace triveni::driver
