#include "sim/opencl/fpga.hpp"

#include <algorithm>

#include "sim/opencl/entry.hpp"
#include "sim/opencl/event.hpp"
#include "sim/opencl/include/CL/cl_ext_intelfpga.h"

namespace triveni::opencl {
namespace {

void flush_profile(Event&) {}

cl_int flush_device_profile(cl_device_id device, cl_program /*program*/, cl_bool /*enqueued*/, cl_bool /*autorun*/,
                            cl_bool /*clear*/, std::size_t /*capacity*/, void* /*value*/, std::size_t* size,
                            cl_int* code) {
  const cl_int outcome = in_turn([&] { Device::find(device); }).code;
  if (size) *size = 0;
  if (code) *code = outcome;
  return outcome;
}

void* find_board_function(const char* /*name*/, cl_device_id /*device*/) { return nullptr; }

}  // namespace

Kernel::Limits limits_of(const fpga::Circuit& circuit, const Device& device) {
  const fpga::Kernel& graph = circuit.graph;
  std::size_t largest = std::max<std::size_t>(device.traits().largest_group, graph.max_group_size);
  if (!graph.single_work_item) largest = std::min<std::size_t>(largest, circuit.max_group_size);
  if (const auto& required = graph.required_group_size) largest = (*required)[0] * (*required)[1] * (*required)[2];

  // Each `local` argument has the size that its attribute gives, and may need padding before it.
  std::uint64_t local_bytes = 0;
  for (const fpga::Memory& memory : graph.memories) {
    if (memory.space == fpga::Space::local) local_bytes += memory.bytes + sizeof(cl_long16);
  }
  return {.largest_group = largest,
          .group_multiple = graph.lanes,
          .fewest_groups = graph.compute_units,
          .local_bytes = std::max(local_bytes, graph.local_bytes + device.properties().local_memory_bytes)};
}

void load_if_first_image(Executable& executable) {
  static bool has_image = false;
  if (std::exchange(has_image, true)) return;
  session::wait(Commands::get().submit({driver::Configure{executable.address()}}));
}

cl_mem_flags fpga_memory_flags(const Context& context) {
  return context.devices().has_fpga() ? CL_CHANNEL_7_INTELFPGA | CL_MEM_HETEROGENEOUS_INTELFPGA : 0;
}

std::uint8_t bank_of(cl_mem_flags flags) {
  return std::max<cl_mem_flags>((flags & CL_CHANNEL_7_INTELFPGA) / CL_CHANNEL_1_INTELFPGA, 1) - 1;
}

bool is_fpga_context_property(cl_context_properties name) {
  return name >= CL_CONTEXT_COMPILER_MODE_INTELFPGA && name <= CL_CONTEXT_OFFLINE_DEVICE_INTELFPGA;
}

void* fpga_function(std::string_view name) {
  if (!name.ends_with("IntelFPGA") && !name.ends_with("Altera")) return nullptr;
  name.remove_suffix(name.ends_with("Altera") ? std::strlen("Altera") : std::strlen("IntelFPGA"));
  const clGetProfileInfoIntelFPGA_fn of_event = entry<flush_profile>;
  const clGetProfileDataDeviceIntelFPGA_fn of_device = flush_device_profile;
  const clGetBoardExtensionFunctionAddressIntelFPGA_fn of_board = find_board_function;
  if (name == "clGetProfileInfo") return reinterpret_cast<void*>(of_event);
  if (name == "clGetProfileDataDevice") return reinterpret_cast<void*>(of_device);
  return name == "clGetBoardExtensionFunctionAddress" ? reinterpret_cast<void*>(of_board) : nullptr;
}

}  // namespace triveni::opencl
