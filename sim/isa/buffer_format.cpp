#include "sim/isa/buffer_format.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "sim/isa/bit_math.hpp"
#include "sim/isa/float_math.hpp"

namespace triveni::gcn {
namespace {

enum NumberFormat : u8 { unorm, snorm, uscaled, sscaled, uint, sint, snorm_opengl, floating_point };

// The widths of each data format's components, from the lowest bits up.
constexpr std::array<std::array<u8, 4>, 16> component_widths{{{},
                                                              {8},
                                                              {16},
                                                              {8, 8},
                                                              {32},
                                                              {16, 16},
                                                              {11, 11, 10},
                                                              {10, 11, 11},
                                                              {2, 10, 10, 10},
                                                              {10, 10, 10, 2},
                                                              {8, 8, 8, 8},
                                                              {32, 32},
                                                              {16, 16, 16, 16},
                                                              {32, 32, 32},
                                                              {32, 32, 32, 32},
                                                              {}}};

// Floats of 10 and 11 bits are fp16 without the sign and the last bits.
unsigned bits_short_of_half(unsigned width) { return width == 16 ? 0 : 15 - width; }

u32 component_to_register(u32 bits, unsigned width, u32 number) {
  const double largest = std::ldexp(1, static_cast<int>(width)) - 1;
  const i32 extended = extract_bit_field(static_cast<i32>(bits), 0, width);
  const auto as_float = [](double value) { return bits_of(static_cast<float>(value)); };
  switch (number) {
    case unorm: return as_float(bits / largest);
    case snorm: return as_float(std::max(extended / std::floor(largest / 2), -1.0));
    case uscaled: return as_float(bits);
    case sscaled: return as_float(extended);
    case uint: return bits;
    case sint: return extended;
    case snorm_opengl: return as_float((2.0 * extended + 1) / largest);
    default: return width == 32 ? bits : bits_of(from_half({bits << bits_short_of_half(width)}));
  }
}

u32 register_to_component(u32 bits, unsigned width, u32 number) {
  const double largest = std::ldexp(1, static_cast<int>(width)) - 1;
  const double positive = std::floor(largest / 2);
  const auto value = std::bit_cast<float>(bits);
  const auto nearest = [](double exact, double lowest, double highest) -> u32 {
    return std::isnan(exact) ? 0 : std::llrint(std::clamp(exact, lowest, highest));
  };
  switch (number) {
    case unorm: return nearest(value * largest, 0, largest);
    case snorm: return nearest(value * positive, -positive, positive);
    case uscaled: return nearest(value, 0, largest);
    case sscaled: return nearest(value, -positive - 1, positive);
    case uint: return nearest(bits, 0, largest);
    case sint: return nearest(static_cast<i32>(bits), -positive - 1, positive);
    case snorm_opengl: return nearest((value * largest - 1) / 2, -positive - 1, positive);
    default: return width == 32 ? bits : to_half(width < 16 && value < 0 ? 0 : value).bits >> bits_short_of_half(width);
  }
}

}  // namespace

unsigned BufferFormat::bytes() const {
  const auto& widths = component_widths[data];
  return (widths[0] + widths[1] + widths[2] + widths[3]) / 8;
}

Dwords<4> BufferFormat::load(const Element& element) const {
  const auto words = std::bit_cast<Dwords<4>>(element);
  const u32 one = number == uint || number == sint ? 1 : bits_of(1.0F);
  // Selectors 0 and 1 give those numbers, and 4 to 7 the components, of which a missing fourth is 1.
  std::array<u32, 8> choices{0, one, 0, 0, 0, 0, 0, one};
  unsigned offset = 0;
  for (unsigned index = 0; index < 4 && component_widths[data][index] != 0; ++index) {
    const unsigned width = component_widths[data][index];
    choices[4 + index] = component_to_register(extract_bit_field(words[offset / 32], offset, width), width, number);
    offset += width;
  }
  Dwords<4> values;
  for (unsigned index = 0; index < 4; ++index) values[index] = choices[selectors >> 3 * index & 7];
  return values;
}

BufferFormat::Element BufferFormat::store(const Dwords<4>& values) const {
  Dwords<4> words{};
  unsigned offset = 0;
  for (unsigned index = 0; index < registers && component_widths[data][index] != 0; ++index) {
    const unsigned width = component_widths[data][index];
    words[offset / 32] |=
        shift_left(extract_bit_field(register_to_component(values[index], width, number), 0, width), offset);
    offset += width;
  }
  return std::bit_cast<Element>(words);
}

}  // namespace triveni::gcn
