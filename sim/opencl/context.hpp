#pragma once

#include <span>
#include <vector>

#include "sim/opencl/object.hpp"

namespace triveni::opencl {

class Context final : public Kind<Context, cl_context, CL_INVALID_CONTEXT> {
public:
  Context(std::span<const cl_device_id> devices, const cl_context_properties* properties);

  const std::vector<cl_device_id>& devices() const { return devices_; }
  const std::vector<cl_context_properties>& properties() const { return properties_; }

  // Fails unless they belong to this context.
  void check(std::span<const cl_device_id> devices) const;
  void check(cl_device_id device) const { check({&device, 1}); }

private:
  std::vector<cl_device_id> devices_;
  std::vector<cl_context_properties> properties_;  // as given, with the final zero
};

}  // namespace triveni::opencl
