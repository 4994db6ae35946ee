// Checks vector instructions against what the host computes for one lane at a time.
#pragma once

#include <bit>
#include <cmath>
#include <functional>
#include <string>
#include <type_traits>
#include <vector>

#include "tests/isa/rig.hpp"

namespace triveni::gcn {

template <typename Value>
Value from_bits(u64 bits) {
  if constexpr (std::is_same_v<Value, float>)
    return std::bit_cast<float>(static_cast<u32>(bits));
  else if constexpr (std::is_same_v<Value, double>)
    return std::bit_cast<double>(bits);
  else
    return static_cast<Value>(bits);
}

// All NaNs are one.
inline u64 to_bits(float value) { return std::isnan(value) ? 0x7fc00000 : std::bit_cast<u32>(value); }
inline u64 to_bits(double value) { return std::isnan(value) ? 0x7ff8000000000000 : std::bit_cast<u64>(value); }
inline u64 to_bits(bool value) { return value ? 1 : 0; }
inline u64 to_bits(u32 value) { return value; }
inline u64 to_bits(i32 value) { return static_cast<u32>(value); }
inline u64 to_bits(u64 value) { return value; }
inline u64 to_bits(i64 value) { return value; }

// In a line, $d is the result and $a, $b and $c are the sources, each as wide as the oracle's type for it. The mask $m
// stands in for $d if the oracle returns a bool, and $i is a mask with the lowest bits of $c.
class LaneOracle {
public:
  explicit LaneOracle(u32 mode = Rig::keep_denormals) : mode_(mode) {}

  template <typename Oracle>
  void operator()(const std::string& line, Oracle oracle) {
    add(line, +oracle);
  }

  // On awkward values, at every host level, with all lanes active and with some.
  void check() const;

private:
  using Sources = std::array<u64, 3>;
  struct Case {
    std::string line;
    unsigned result_bytes;
    std::array<unsigned, 3> source_bytes;
    std::function<u64(const Sources&)> expected;
  };

  template <typename Result, typename... Parameters>
  void add(const std::string& line, Result (*oracle)(Parameters...)) {
    cases_.push_back({line, sizeof(Result), {sizeof(Parameters)...}, [oracle](const Sources& sources) {
                        unsigned next = 0;
                        return to_bits(std::apply(oracle, std::tuple{from_bits<Parameters>(sources[next++])...}));
                      }});
  }

  bool check_once(const Case& each, const Code& code, Rig& rig, Random& random, LaneMask active) const;

  u32 mode_;
  std::vector<Case> cases_;
};

}  // namespace triveni::gcn
