// Numbers with units, as users write them: "720 MHz", "1.5MiB", "10 us".
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace triveni {

// Values are held in bytes, cycles, hertz, picoseconds, bytes a second, femtojoules and nanowatts.
enum class Unit : std::uint8_t { count, bytes, cycles, frequency, time, bandwidth, energy, power };

std::string_view name_of(Unit unit);

// Letter case and spaces do not matter. Throws an Error that says what was expected.
std::uint64_t parse_quantity(std::string_view text, Unit unit);

// Text that parses back to exactly this value.
std::string format_quantity(std::uint64_t value, Unit unit);

}  // namespace triveni
