#pragma once

#include <bit>
#include <cstdint>

namespace triveni {

// A count of sets, banks or slices. Any count works; the usual power of two costs only a shift.
class Divisor {
public:
  explicit Divisor(std::uint64_t value)
      : value_(value), shift_(std::has_single_bit(value) ? std::countr_zero(value) : -1) {}

  std::uint64_t value() const { return value_; }
  friend std::uint64_t operator/(std::uint64_t number, Divisor by) {
    return by.shift_ >= 0 ? number >> by.shift_ : number / by.value_;
  }
  friend std::uint64_t operator%(std::uint64_t number, Divisor by) { return number - number / by * by.value_; }

private:
  std::uint64_t value_;
  int shift_;
};

// Addresses dealt round a number of parts, a stripe at a time.
class Interleaving {
public:
  Interleaving(std::uint64_t stripe_bytes, std::uint64_t parts) : stripe_(stripe_bytes), parts_(parts) {}

  std::uint64_t part(std::uint64_t address) const { return address / stripe_ % parts_; }
  // The address as its part sees it: with the other parts' stripes closed up.
  std::uint64_t within_part(std::uint64_t address) const {
    return address / stripe_ / parts_ * stripe_.value() + address % stripe_;
  }

private:
  Divisor stripe_;
  Divisor parts_;
};

}  // namespace triveni
