// The types of a kernel's data, and how two arrays of them are compared. The tuner and its host program share this.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <string_view>

namespace triveni::tune {

struct Element {
  std::string_view name;
  std::size_t bytes;
  bool is_real;
  double (*load)(const char* place);
  void (*store)(double value, char* place);
};

template <typename Number, bool is_real = false>
constexpr Element element(std::string_view name) {
  const auto load = [](const char* place) {
    Number number;
    std::memcpy(&number, place, sizeof number);
    return static_cast<double>(number);
  };
  const auto store = [](double value, char* place) {
    // Whole numbers wrap round, as they do in a kernel.
    const auto number =
        is_real ? static_cast<Number>(value) : static_cast<Number>(static_cast<__int128>(std::fmod(value, 0x1p64)));
    std::memcpy(place, &number, sizeof number);
  };
  return {name, sizeof(Number), is_real, load, store};
}

// By their names in T1.
inline constexpr std::array elements{
    element<std::uint8_t>("bool"),    element<std::int8_t>("int8"),     element<std::uint8_t>("uint8"),
    element<std::int16_t>("int16"),   element<std::uint16_t>("uint16"), element<std::int32_t>("int32"),
    element<std::uint32_t>("uint32"), element<std::int64_t>("int64"),   element<std::uint64_t>("uint64"),
    element<_Float16, true>("half"),  element<float, true>("float"),    element<double, true>("double"),
    element<std::uint8_t>("custom")};

// How far real numbers may be from their references. Whole numbers must be equal.
struct Tolerance {
  double absolute = 0;
  double relative = 0;                                // of the reference; the two add up
  double total = std::numeric_limits<double>::max();  // of all the differences
};

// The first element at which two arrays of one size differ too much; or else their number of elements.
inline std::size_t first_difference(std::string_view got, std::string_view expected, const Element& type,
                                    const Tolerance& tolerance) {
  double total = 0;
  std::size_t at = 0;
  for (; at < got.size(); at += type.bytes) {
    if (got.substr(at, type.bytes) == expected.substr(at, type.bytes)) continue;
    const double value = type.load(&got[at]);
    const double reference = type.load(&expected[at]);
    if (std::isnan(value) && std::isnan(reference)) continue;
    const double difference = std::abs(value - reference);
    total += difference;
    const bool is_near = difference <= tolerance.absolute + tolerance.relative * std::abs(reference);
    if (!type.is_real || !is_near || total > tolerance.total) break;
  }
  return at / type.bytes;
}

}  // namespace triveni::tune
