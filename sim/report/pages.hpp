// The web pages. This side gathers their data; the scripts in page/ draw it, and page/data.d.ts gives its shape.
#pragma once

#include "sim/report/timeline.hpp"

namespace triveni::report {

std::string run_page(const Results& results, Timeline timeline);

// Of a sweep.json.
std::string sweep_page(const std::filesystem::path& file);

}  // namespace triveni::report
