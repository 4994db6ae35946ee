#pragma once

#include <cstdint>

namespace triveni {

// What can run kernels.
enum class DeviceKind : std::uint8_t { gpu, cpu, fpga };

}  // namespace triveni
