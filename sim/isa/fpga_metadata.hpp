#pragma once

#include "sim/fpga/image.hpp"
#include "sim/isa/kernel_metadata.hpp"

namespace triveni::gcn {

// Of the kernels that a host can launch, each with its place in the program. Throws an Error unless the graphs agree.
Metadata metadata_of(const fpga::Image& image);

}  // namespace triveni::gcn
