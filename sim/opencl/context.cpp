#include "sim/opencl/context.hpp"

#include <set>

#include "sim/opencl/entry.hpp"
#include "sim/opencl/fpga.hpp"
#include "sim/opencl/platform.hpp"

namespace triveni::opencl {

Context::Context(std::span<const cl_device_id> devices, const cl_context_properties* properties) : devices_(devices) {
  const Platform& platform = (*devices_.begin())->platform();
  for (const Device* device : devices_) require(&device->platform() == &platform, CL_INVALID_DEVICE);
  std::set<cl_context_properties> seen;
  for (const cl_context_properties* pair = properties; pair && pair[0] != 0; pair += 2) {
    require(seen.insert(pair[0]).second, CL_INVALID_PROPERTY);
    if (pair[0] == CL_CONTEXT_PLATFORM) {
      Platform::find(reinterpret_cast<cl_platform_id>(pair[1]));
    } else if (!devices_.has_fpga() || !is_fpga_context_property(pair[0])) {
      require(pair[0] == CL_CONTEXT_INTEROP_USER_SYNC && (pair[1] == CL_TRUE || pair[1] == CL_FALSE),
              CL_INVALID_PROPERTY);
    }
  }
  if (properties) properties_.assign(properties, properties + 2 * seen.size() + 1);
}

namespace {

// It is never called: an error that no call can return, such as a kernel's fault, ends the run.
using ErrorCallback = void (*)(const char*, const void*, std::size_t, void*);

cl_context create_context(const cl_context_properties* properties, cl_uint device_count, const cl_device_id* devices,
                          ErrorCallback callback, void* user_data) {
  require(callback || !user_data, CL_INVALID_VALUE);
  return Context::create(required_list(device_count, devices), properties);
}

cl_context create_context_from_type(const cl_context_properties* properties, cl_device_type type,
                                    ErrorCallback callback, void* user_data) {
  Platform* platform = &Platform::first();
  for (const cl_context_properties* pair = properties; pair && pair[0] != 0; pair += 2) {
    if (pair[0] == CL_CONTEXT_PLATFORM) platform = Platform::find(reinterpret_cast<cl_platform_id>(pair[1])).get();
  }
  const std::vector<cl_device_id> devices = platform->devices_of_type(type);
  return create_context(properties, devices.size(), devices.data(), callback, user_data);
}

Info context_info(Context& context, cl_context_info name) {
  switch (name) {
    case CL_CONTEXT_REFERENCE_COUNT: return context.references();
    case CL_CONTEXT_NUM_DEVICES: return static_cast<cl_uint>(context.devices().size());
    case CL_CONTEXT_DEVICES: return context.devices().handles();
    case CL_CONTEXT_PROPERTIES: return context.properties();
    default: throw Failure{CL_INVALID_VALUE};
  }
}

}  // namespace

void add_context_entries(cl_icd_dispatch& table) {
  table.clCreateContext = entry<create_context>;
  table.clCreateContextFromType = entry<create_context_from_type>;
  table.clRetainContext = entry<retain_object<Context>>;
  table.clReleaseContext = entry<release_object<Context>>;
  table.clGetContextInfo = entry<context_info>;
}

}  // namespace triveni::opencl
