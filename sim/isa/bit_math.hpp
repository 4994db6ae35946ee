// Integer operations that scalar and vector instructions share.
#pragma once

#include <algorithm>
#include <bit>
#include <type_traits>

#include "sim/isa/host.hpp"

namespace triveni::gcn {

template <typename Value>
constexpr u32 width_of = 8 * sizeof(Value);

// Shifts use only as many bits of the distance as they need.
template <typename Value>
TRIVENI_LANE_CODE Value shift_left(Value value, u32 distance) {
  return value << (distance % width_of<Value>);
}
template <typename Value>
TRIVENI_LANE_CODE Value shift_right(Value value, u32 distance) {
  return value >> (distance % width_of<Value>);
}

template <typename Value>
TRIVENI_LANE_CODE Value bit_field_mask(u32 width, u32 offset) {
  return shift_left<Value>(shift_left<Value>(1, width) - 1, offset);
}

// The field is sign-extended if the value is signed.
template <typename Value>
TRIVENI_LANE_CODE Value extract_bit_field(Value value, u32 offset, u32 width) {
  const u32 above = width_of<Value> - std::min(width, width_of<Value>);
  return width == 0 ? 0 : shift_right(shift_left(shift_right(value, offset), above), above);
}

// The three searches give -1 if there is no such bit.
template <typename Value>
TRIVENI_LANE_CODE i32 lowest_one(Value value) {
  return value == 0 ? -1 : std::countr_zero(value);
}
template <typename Value>
TRIVENI_LANE_CODE i32 leading_zeros(Value value) {
  return value == 0 ? -1 : std::countl_zero(value);
}
template <typename Value>
TRIVENI_LANE_CODE i32 leading_sign_bits(Value value) {
  return leading_zeros(static_cast<std::make_unsigned_t<Value>>(value < 0 ? ~value : value));
}

TRIVENI_LANE_CODE Flagged<u32> add_with_carry(u32 a, u32 b, bool carry) {
  const u32 sum = a + b + (carry ? 1 : 0);
  return {sum, ((a & b) | ((a | b) & ~sum)) >> 31 != 0};
}
TRIVENI_LANE_CODE Flagged<u32> subtract_with_borrow(u32 a, u32 b, bool borrow) {
  const u32 difference = a - b - (borrow ? 1 : 0);
  return {difference, ((~a & b) | ((~a | b) & difference)) >> 31 != 0};
}

}  // namespace triveni::gcn
