#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "sim/core/quantity.hpp"

namespace triveni {

class Model;

// A statistic that only grows.
class Counter {
public:
  Counter(Model* owner, std::string_view name, Unit unit, std::string_view doc);
  Counter(const Counter&) = delete;
  Counter& operator=(const Counter&) = delete;

  void operator+=(std::uint64_t amount) { value_ += amount; }
  void operator++() { ++value_; }
  std::uint64_t value() const { return value_; }

private:
  std::uint64_t value_ = 0;
};

// The copies of a model share their counters' names, and are reported as a sum.
struct CounterGroup {
  Unit unit = Unit::count;
  std::string doc;
  std::vector<const Counter*> members;

  std::uint64_t total() const {
    std::uint64_t sum = 0;
    for (const Counter* member : members) sum += member->value();
    return sum;
  }
};

using Counters = std::map<std::string, CounterGroup>;  // by dotted name

}  // namespace triveni
