#include "sim/driver/profile/counter_history.hpp"

#include <algorithm>
#include <utility>

namespace triveni::driver {

void CounterHistory::take_sample(Time now) {
  if (samples_.size() == most_samples) thin_out();
  Sample& sample = samples_.emplace_back(Sample{now});
  sample.values.reserve(counters_.size());
  for (const auto& [name, counter] : counters_) sample.values.push_back(counter.total());
  next_ = round_up(now + 1, interval_);
}

// Values are totals, so dropping a sample merges two buckets.
void CounterHistory::thin_out() {
  while (samples_.size() > most_samples * 3 / 4) {
    interval_ *= 2;
    const auto dropped =
        std::ranges::unique(samples_, {}, [&](const Sample& sample) { return sample.time / interval_; });
    samples_.erase(dropped.begin(), dropped.end());
  }
}

void CounterHistory::write(Time now, JsonWriter& json) {
  if (!samples_.empty() && samples_.back().time / nanosecond == now / nanosecond) samples_.pop_back();
  take_sample(now);
  json.StartObject();
  json.Key("times_ns");
  json.StartArray();
  for (const Sample& sample : samples_) json.Uint64(sample.time / nanosecond);
  json.EndArray();
  json.Key("counters");
  json.StartObject();
  for (std::size_t next = 0; const auto& [name, counter] : counters_) {
    const std::size_t column = next++;
    if (counter.total() == 0) continue;
    json.text(name);
    json.StartArray();
    for (std::uint64_t before = 0; const Sample& sample : samples_) {
      json.Uint64(sample.values[column] - std::exchange(before, sample.values[column]));
    }
    json.EndArray();
  }
  json.EndObject();
  json.EndObject();
}

}  // namespace triveni::driver
