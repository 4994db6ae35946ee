// The driver's end of one AQL queue: its ring, signal, kernel arguments and scratch memory. It holds one launch at a
// time.
#pragma once

#include "sim/driver/command.hpp"
#include "sim/driver/device_memory.hpp"
#include "sim/isa/devices.hpp"
#include "sim/isa/kernel_metadata.hpp"

namespace triveni::driver {

class HardwareQueue {
public:
  static constexpr std::uint64_t most_argument_bytes = 28 * kibibyte;

  HardwareQueue(DeviceMemory& memory, QueueProcessor& processor, std::uint64_t wavefront_slots,
                QueueProcessor::Interrupts interrupts);

  // `memory_version` changes whenever anything but a kernel writes memory.
  void dispatch(const Launch& launch, const gcn::KernelInfo& kernel, std::uint64_t memory_version);

private:
  // Returns whether the scratch memory has moved.
  bool reserve_scratch(const Launch& launch, std::uint32_t private_bytes);

  DeviceMemory& memory_;
  QueueProcessor& processor_;
  std::uint64_t wavefront_slots_;
  Address base_;
  std::size_t doorbell_;
  std::uint64_t scratch_bytes_ = 0;
  std::uint64_t memory_version_ = 0;
};

}  // namespace triveni::driver
