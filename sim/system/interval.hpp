#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <string_view>

namespace triveni {

// Both ends belong to it.
struct Interval {
  std::uint64_t first = 0;
  std::uint64_t last = std::numeric_limits<std::uint64_t>::max();

  bool holds(std::uint64_t value) const { return first <= value && value <= last; }
  bool operator==(const Interval&) const = default;
};

// Decimal, or hexadecimal after "0x".
std::uint64_t parse_number(std::string_view text);
// "A", "A..B", "A.." or "..B".
Interval parse_interval(const std::string& text, std::uint64_t (*parse)(std::string_view) = parse_number);
std::string format_interval(const Interval& interval);

}  // namespace triveni
