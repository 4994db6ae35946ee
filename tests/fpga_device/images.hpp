// Sources and images that several of the tests use.
#pragma once

#include <span>
#include <string>

#include "sim/compiler/client.hpp"

namespace triveni::testing {

inline constexpr const char* squares_source = R"(channel int numbers __attribute__((depth(2)));
constant int odd[4] = {1, 3, 5, 7};
kernel void produce(global int* unused) {
  for (int i = 0; i < 16; ++i) write_channel_intel(numbers, i);
}
kernel void consume(global int* out) {
  for (int i = 0; i < 16; ++i) {
    const int number = read_channel_intel(numbers);
    out[i] = number * number + odd[number % 4];
  }
}
kernel void rotate_group(global int* p) {
  local int room[16];
  room[get_local_id(0)] = atomic_inc(p + get_global_id(0));
  barrier(CLK_LOCAL_MEM_FENCE);
  p[get_global_id(0)] = room[(get_local_id(0) + 1) % get_local_size(0)];
}
)";
inline constexpr const char* squares_output = "1 4 9 16 17 28 41 56 65 84 105 128 145 172 201 232 \n";

inline std::string image_of(const compiler::Source& source) {
  const compiler::Result built = compiler::build(source, "", compiler::Target::fpga);
  if (!built.succeeded()) throw Error("{}", built.log);
  return built.binary;
}

inline const std::string& squares_image() {
  static const std::string image = image_of({"squares.cl", squares_source});
  return image;
}

inline std::span<const std::byte> bytes_of(std::string_view text) { return std::as_bytes(std::span(text)); }

}  // namespace triveni::testing
