// A run's timeline and counters, for other viewers.
#pragma once

#include "sim/report/timeline.hpp"

namespace triveni::report {

// In the JSON of Chrome's Trace Event Format, which Perfetto opens.
void write_perfetto(const Timeline& timeline, const std::filesystem::path& path);

// As a four-state value change dump of IEEE 1364, which GTKWave opens.
void write_vcd(const Timeline& timeline, const std::filesystem::path& path);

}  // namespace triveni::report
