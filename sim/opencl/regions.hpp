// The platform's end of sim/libs/include/triveni_regions.h.
#pragma once

#include <string_view>

namespace triveni::opencl {

// Null for any other name than that of its function.
void* region_function(std::string_view name);

}  // namespace triveni::opencl
