#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "sim/compiler/client.hpp"
#include "sim/driver/driver.hpp"
#include "sim/opencl/object.hpp"

namespace triveni::opencl {

inline constexpr const char* opencl_version = "OpenCL 2.0 triveni " TRIVENI_VERSION;

// What sets a device apart. Figures that a configuration can change come from the driver.
struct DeviceTraits {
  DeviceKind kind;
  compiler::Target target;
  cl_device_type type;
  const char* name;
  const char* vendor;
  cl_uint vendor_id;
  std::size_t largest_group;
  std::size_t group_multiple;  // the preferred one
  std::size_t fewest_groups;   // that a launch is cut into if the program gives no size
  cl_device_local_mem_type local_memory;
  bool keeps_single_denormals;
  cl_uint integer_vector_bytes;
  cl_uint float_vector_bytes;
};

const DeviceTraits& traits_of(DeviceKind kind);

class Platform;

class Device final : public Kind<Device, cl_device_id, CL_INVALID_DEVICE> {
public:
  static constexpr std::size_t buffer_alignment = 256;
  static constexpr cl_command_queue_properties queue_properties =
      CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;

  Device(const Platform& platform, const DeviceTraits& traits);

  // In the memory that the GPU uses.
  static cl_ulong largest_shared_buffer();
  cl_ulong largest_buffer() const;

  bool is_gpu() const { return traits_.kind == DeviceKind::gpu; }
  bool is_fpga() const { return traits_.kind == DeviceKind::fpga; }
  const Platform& platform() const { return platform_; }
  const DeviceTraits& traits() const { return traits_; }
  const driver::DeviceProperties& properties() const { return properties_; }

private:
  const Platform& platform_;
  DeviceTraits traits_;
  driver::DeviceProperties properties_;
};

// Some devices, each once. They live as long as the process.
class DeviceList {
public:
  explicit DeviceList(std::span<const cl_device_id> handles);

  auto begin() const { return devices_.begin(); }
  auto end() const { return devices_.end(); }
  std::size_t size() const { return devices_.size(); }
  std::vector<cl_device_id> handles() const;
  bool has_fpga() const;
  cl_ulong largest_buffer() const;  // that any of them can have

  // These fail unless the devices are in this list. No handles at all stand for the whole list.
  Device& find(cl_device_id handle) const;
  DeviceList select(std::span<const cl_device_id> handles) const;
  // The specification allows a null device only if there is just one, but programs rely on it with more.
  Device& find_or_first(cl_device_id handle) const { return handle ? find(handle) : **begin(); }

private:
  std::vector<Device*> devices_;
};

}  // namespace triveni::opencl
