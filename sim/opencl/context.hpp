#pragma once

#include <span>
#include <vector>

#include "sim/opencl/device.hpp"

namespace triveni::opencl {

class Context final : public Kind<Context, cl_context, CL_INVALID_CONTEXT> {
public:
  Context(std::span<const cl_device_id> devices, const cl_context_properties* properties);

  const DeviceList& devices() const { return devices_; }
  const std::vector<cl_context_properties>& properties() const { return properties_; }

  void note_queue_on(const Device& device) { has_fpga_queue_ |= device.is_fpga(); }
  // An FPGA's build is slow, and most programs that name every device never use it.
  bool ignores(const Device& device) const { return device.is_fpga() && !has_fpga_queue_; }

private:
  DeviceList devices_;
  std::vector<cl_context_properties> properties_;  // as given, with the final zero
  bool has_fpga_queue_ = false;
};

}  // namespace triveni::opencl
