// The chip that a design is made for.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace triveni::fpga {

// Decides what operators, memories and load-store units cost.
enum class Family : std::uint8_t { stratix_v, arria_10 };
inline constexpr std::array<std::string_view, 2> family_names{"stratix_v", "arria_10"};

struct Resources {
  double alms = 0;
  double ram_blocks = 0;  // of 20 kbit
  double dsps = 0;

  Resources& operator+=(const Resources& more) {
    alms += more.alms;
    ram_blocks += more.ram_blocks;
    dsps += more.dsps;
    return *this;
  }
  friend Resources operator*(const Resources& each, double count) {
    return {each.alms * count, each.ram_blocks * count, each.dsps * count};
  }
};

struct Target {
  Family family = Family::arria_10;
  Resources capacity;
  Resources board_interface;      // what the memory controllers and the host's link take of it
  std::uint64_t clock_hertz = 0;  // 0 for the fastest that the design is estimated to reach
  std::uint64_t constant_cache_bytes = 0;
};

}  // namespace triveni::fpga
