#pragma once

#include <cstdint>

namespace triveni {

// A count of sets, banks or slices. Dividing by it is one multiplication, whatever the count, and is exact while
// the number times the count fits in 64 bits, as it does for the number of any line.
class Divisor {
public:
  explicit Divisor(std::uint64_t value) : value_(value), reciprocal_(~std::uint64_t{0} / value) {}

  std::uint64_t value() const { return value_; }
  friend std::uint64_t operator/(std::uint64_t number, Divisor by) {
    return __uint128_t{number + 1} * by.reciprocal_ >> 64;
  }
  friend std::uint64_t operator%(std::uint64_t number, Divisor by) { return number - number / by * by.value_; }

private:
  std::uint64_t value_;
  std::uint64_t reciprocal_;
};

// Lines dealt round a number of parts, a stripe at a time. Lines go by their numbers.
class Interleaving {
public:
  Interleaving(std::uint64_t stripe_lines, std::uint64_t parts)
      : stripe_(stripe_lines), parts_(parts), round_(stripe_lines * parts) {}

  std::uint64_t part(std::uint64_t line) const { return line / stripe_ % parts_; }
  // The line's number as its part sees it: with the other parts' stripes closed up.
  std::uint64_t within_part(std::uint64_t line) const { return line / round_ * stripe_.value() + line % stripe_; }

private:
  Divisor stripe_;
  Divisor parts_;
  Divisor round_;
};

}  // namespace triveni
