// What only the FPGA asks of the API: its kernels' limits, its first image, and the extensions of the vendor's SDK.
#pragma once

#include <string_view>

#include "sim/opencl/build.hpp"
#include "sim/opencl/context.hpp"
#include "sim/opencl/kernel.hpp"

namespace triveni::opencl {

// A circuit is built for its kernel, so its limits can be above the device's usual ones, or below.
Kernel::Limits limits_of(const fpga::Circuit& circuit, const Device& device);

// As in the vendor's runtime, the host waits for the process's first image here, and not in its first launch.
void load_if_first_image(Executable& executable);

// The flags of a memory object that only the SDK has, if the context has an FPGA.
cl_mem_flags fpga_memory_flags(const Context& context);
std::uint8_t bank_of(cl_mem_flags flags);
bool is_fpga_context_property(cl_context_properties name);

// Null if the SDK has none of that name.
void* fpga_function(std::string_view name);

}  // namespace triveni::opencl
