#include "sim/opencl/platform.hpp"

#include <algorithm>

#include "sim/fpga/validation.hpp"
#include "sim/opencl/entry.hpp"

namespace triveni::opencl {

Platform& Platform::first() {
  static Platform& platform = *find(create(false));
  return platform;
}

Platform& Platform::of_sdk() {
  static Platform& platform = *find(create(true));
  return platform;
}

void Platform::add_devices() {
  for (const auto kind : {DeviceKind::gpu, DeviceKind::cpu, DeviceKind::fpga}) {
    if (session::driver().device(kind).compute_units == 0 || (for_sdk_ && kind != DeviceKind::fpga)) continue;
    DeviceTraits traits = traits_of(kind);
    if (for_sdk_) traits.largest_group = fpga::limits::group_size;  // as there, only a kernel's circuit limits it
    devices_.insert(kind == session::first_device() ? devices_.begin() : devices_.end(),
                    std::make_shared<Device>(*this, traits));
  }
}

std::vector<cl_device_id> Platform::devices_of_type(cl_device_type type) {
  constexpr cl_device_type known = CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU |
                                   CL_DEVICE_TYPE_ACCELERATOR | CL_DEVICE_TYPE_CUSTOM;
  require(type == CL_DEVICE_TYPE_ALL || (type != 0 && (type & ~known) == 0), CL_INVALID_DEVICE_TYPE);
  if (devices_.empty()) add_devices();
  std::vector<cl_device_id> found;
  for (const auto& device : devices_) {
    const cl_device_type is_default = device == devices_.front() ? CL_DEVICE_TYPE_DEFAULT : 0;
    if (type & (device->traits().type | is_default)) found.push_back(device->handle());
  }
  require(!found.empty(), CL_DEVICE_NOT_FOUND);
  return found;
}

namespace {

template <typename Handle>
void deliver_handles(const std::vector<Handle>& handles, cl_uint capacity, Handle* list, cl_uint* count) {
  require(list ? capacity > 0 : count != nullptr, CL_INVALID_VALUE);
  if (list) std::copy_n(handles.begin(), std::min<std::size_t>(capacity, handles.size()), list);
  if (count) *count = handles.size();
}

void get_platforms(cl_uint capacity, cl_platform_id* platforms, cl_uint* count) {
  std::vector all{Platform::first().handle()};
  // The run starts here, even if the program launches nothing.
  if (session::driver().device(DeviceKind::fpga).compute_units != 0) all.push_back(Platform::of_sdk().handle());
  deliver_handles(all, capacity, platforms, count);
}

void get_devices(Platform& platform, cl_device_type type, cl_uint capacity, cl_device_id* devices, cl_uint* count) {
  if (count) *count = 0;  // many programs look at the count and not at the error
  deliver_handles(platform.devices_of_type(type), capacity, devices, count);
}

Info platform_info(Platform& platform, cl_platform_info name) {
  switch (name) {
    // Hosts look for the vendor's name within it, as it was before 2017 or after.
    case CL_PLATFORM_NAME:
      return platform.is_for_sdk() ? "triveni, simulating the Intel(R) FPGA SDK for OpenCL(TM) (Altera SDK for OpenCL)"
                                   : "triveni";
    case CL_PLATFORM_VENDOR: return "triveni";
    case CL_PLATFORM_PROFILE: return "FULL_PROFILE";
    case CL_PLATFORM_VERSION: return opencl_version;
    case CL_PLATFORM_EXTENSIONS: return "cl_khr_icd";
    case CL_PLATFORM_ICD_SUFFIX_KHR: return platform.is_for_sdk() ? "IntelFPGA" : "TRIVENI";
    default: throw Failure{CL_INVALID_VALUE};
  }
}

// The compiler is a separate program, so there is nothing to unload.
void unload_compiler(Platform&) {}

}  // namespace

void add_platform_entries(cl_icd_dispatch& table) {
  table.clGetPlatformIDs = entry<get_platforms>;
  table.clGetPlatformInfo = entry<platform_info>;
  table.clGetDeviceIDs = entry<get_devices>;
  table.clUnloadPlatformCompiler = entry<unload_compiler>;
  table.clUnloadCompiler = [] { return CL_SUCCESS; };
}

}  // namespace triveni::opencl
