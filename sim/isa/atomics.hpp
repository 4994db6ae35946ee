// What the atomic operations of local and global memory make of the old value.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <type_traits>

#include "sim/isa/float_math.hpp"

namespace triveni::gcn::atomic {

// The bits of a cell as another type of their size.
template <typename Bits>
auto as_signed(Bits bits) {
  return static_cast<std::make_signed_t<Bits>>(bits);
}
template <typename Bits>
auto as_float(Bits bits) {
  return std::bit_cast<std::conditional_t<sizeof(Bits) == 4, float, double>>(bits);
}

template <typename Bits>
bool equal_as_floats(Bits a, Bits b) {
  return (a == b && !std::isnan(as_float(a))) || (a | b) << 1 == 0;
}

// Each takes the old value and two operands, all u32 or all u64.
constexpr auto exchange = [](auto, auto a, auto) { return a; };
constexpr auto add = [](auto old, auto a, auto) { return old + a; };
constexpr auto subtract = [](auto old, auto a, auto) { return old - a; };
constexpr auto subtract_from = [](auto old, auto a, auto) { return a - old; };
constexpr auto increment = [](auto old, auto limit, auto) { return old >= limit ? 0 : old + 1; };
constexpr auto decrement = [](auto old, auto limit, auto) { return old == 0 || old > limit ? limit : old - 1; };
constexpr auto signed_min = [](auto old, auto a, auto) { return as_signed(a) < as_signed(old) ? a : old; };
constexpr auto signed_max = [](auto old, auto a, auto) { return as_signed(a) > as_signed(old) ? a : old; };
constexpr auto unsigned_min = [](auto old, auto a, auto) { return std::min(old, a); };
constexpr auto unsigned_max = [](auto old, auto a, auto) { return std::max(old, a); };
constexpr auto float_min = [](auto old, auto a, auto) { return bits_of(minimum(as_float(old), as_float(a), Mode{})); };
constexpr auto float_max = [](auto old, auto a, auto) { return bits_of(maximum(as_float(old), as_float(a), Mode{})); };
constexpr auto bit_and = [](auto old, auto a, auto) { return old & a; };
constexpr auto bit_or = [](auto old, auto a, auto) { return old | a; };
constexpr auto bit_xor = [](auto old, auto a, auto) { return old ^ a; };
constexpr auto mask_or = [](auto old, auto cleared, auto set) { return (old & ~cleared) | set; };
constexpr auto wrap = [](auto old, auto a, auto b) { return old >= a ? old - a : old + b; };
// Global memory takes the new value first, and local memory the expected one.
constexpr auto compare_swap = [](auto old, auto a, auto expected) { return old == expected ? a : old; };
constexpr auto compare_store = [](auto old, auto expected, auto a) { return old == expected ? a : old; };
constexpr auto float_compare_swap = [](auto old, auto a, auto expected) {
  return equal_as_floats(old, expected) ? a : old;
};
constexpr auto float_compare_store = [](auto old, auto expected, auto a) {
  return equal_as_floats(old, expected) ? a : old;
};
// Each dword whose top bit is set is stored without that bit.
constexpr auto exchange_marked = [](u64 old, u64 a, u64) {
  constexpr u64 marks = 0x8000'0000'8000'0000;
  const u64 chosen = ((a & marks) >> 31) * 0xffff'ffff;
  return (old & ~chosen) | (a & chosen & ~marks);
};

// An AtomicFunction.
template <typename Bits, typename Operation>
bool apply(std::byte* cell, std::byte* staged, const std::byte* second) {
  Bits old;
  Bits a;
  Bits b;
  std::memcpy(&old, cell, sizeof old);
  std::memcpy(&a, staged, sizeof a);
  std::memcpy(&b, second, sizeof b);
  const Bits changed = Operation{}(old, a, b);
  std::memcpy(cell, &changed, sizeof changed);
  std::memcpy(staged, &old, sizeof old);
  return changed != old;
}

}  // namespace triveni::gcn::atomic
