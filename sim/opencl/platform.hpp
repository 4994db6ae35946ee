#pragma once

#include <memory>
#include <vector>

#include "sim/opencl/device.hpp"
#include "sim/opencl/object.hpp"

namespace triveni::opencl {

class Platform final : public Kind<Platform, cl_platform_id, CL_INVALID_PLATFORM> {
public:
  // The first has every device. The second has only the FPGA, for hosts that are written for the vendor's SDK.
  explicit Platform(bool for_sdk) : for_sdk_(for_sdk) {}

  static Platform& first();
  static Platform& of_sdk();

  bool is_for_sdk() const { return for_sdk_; }
  // At least one.
  std::vector<cl_device_id> devices_of_type(cl_device_type type);

private:
  void add_devices();

  bool for_sdk_;
  std::vector<std::shared_ptr<Device>> devices_;  // the first is the default
};

}  // namespace triveni::opencl
