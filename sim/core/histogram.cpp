#include "sim/core/histogram.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numeric>

namespace triveni {

Time Histogram::start_of(std::size_t bucket) {
  const std::size_t shift = std::max<std::size_t>(bucket >> precision, 1) - 1;
  return Time{bucket - (shift << precision)} << shift;
}

std::uint64_t Histogram::count() const { return std::reduce(counts_.begin(), counts_.end()); }

double Histogram::quantile(double share) const {
  const auto rank = std::max<std::uint64_t>(static_cast<std::uint64_t>(std::ceil(share * count())), 1);
  std::size_t bucket = 0;
  for (std::uint64_t seen = counts_.at(0); seen < rank;) seen += counts_.at(++bucket);
  return (start_of(bucket) + std::min(start_of(bucket + 1) - 1, most_)) / 2.0;
}

std::string Histogram::json() const {
  const auto in_nanoseconds = [](double time) { return std::round(time) / nanosecond; };
  std::vector<std::string> buckets;
  for (std::size_t bucket = 0; bucket < counts_.size(); ++bucket) {
    if (counts_[bucket] == 0) continue;
    buckets.push_back(fmt::format("[{}, {}, {}]", in_nanoseconds(start_of(bucket)),
                                  in_nanoseconds(start_of(bucket + 1)), counts_[bucket]));
  }
  return fmt::format(
      R"({{"count": {}, "mean_ns": {}, "min_ns": {}, "p50_ns": {}, "p90_ns": {}, "p99_ns": {}, "max_ns": {}, )"
      R"("buckets": [{}]}})",
      count(), in_nanoseconds(static_cast<double>(sum_) / count()),
      in_nanoseconds(start_of(std::ranges::find_if(counts_, std::identity()) - counts_.begin())),
      in_nanoseconds(quantile(0.5)), in_nanoseconds(quantile(0.9)), in_nanoseconds(quantile(0.99)),
      in_nanoseconds(most_), fmt::join(buckets, ", "));
}

}  // namespace triveni
