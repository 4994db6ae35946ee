// Numbers for people: three significant digits and a unit.
#pragma once

#include <string>

namespace triveni::driver {

std::string readable_time(double seconds);   // "12.3 us", "4 min 10 s"
std::string readable_count(double count);    // "512", "1.25 M"
std::string readable_energy(double joules);  // "3.20 mJ"
std::string readable_bytes(double bytes);    // "64 B", "1.50 MiB"

}  // namespace triveni::driver
