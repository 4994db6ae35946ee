// Where the loader comes in (cl_khr_icd).
#include <string_view>

#include "sim/opencl/agent_dispatch.hpp"
#include "sim/opencl/entry.hpp"
#include "sim/opencl/fpga.hpp"
#include "sim/opencl/platform.hpp"
#include "sim/opencl/regions.hpp"

namespace triveni::opencl {
namespace {

void* extension_function(const char* name) {
  const std::string_view wanted = name ? name : "";
  if (wanted == "clIcdGetPlatformIDsKHR") return reinterpret_cast<void*>(dispatch_table().clGetPlatformIDs);
  if (wanted == "clGetKernelSubGroupInfoKHR")
    return reinterpret_cast<void*>(dispatch_table().clGetKernelSubGroupInfoKHR);
  // Debian's loader asks for this one too.
  if (wanted == "clGetPlatformInfo") return reinterpret_cast<void*>(dispatch_table().clGetPlatformInfo);
  if (void* function = fpga_function(wanted)) return function;
  if (void* function = region_function(wanted)) return function;
  return agent_dispatch_function(wanted);
}

}  // namespace

const cl_icd_dispatch& dispatch_table() {
  static const cl_icd_dispatch table = [] {
    cl_icd_dispatch entries{};
    entries.clGetExtensionFunctionAddress = extension_function;
    entries.clGetExtensionFunctionAddressForPlatform = [](cl_platform_id platform, const char* name) {
      return in_turn([&] { Platform::find(platform); }).code == CL_SUCCESS ? extension_function(name) : nullptr;
    };
    for (const auto add :
         {add_platform_entries, add_device_entries, add_context_entries, add_queue_entries, add_event_entries,
          add_buffer_entries, add_pipe_entries, add_shared_memory_entries, add_transfer_entries, add_mapping_entries,
          add_image_entries, add_image_transfer_entries, add_sampler_entries, add_program_entries, add_kernel_entries,
          add_sub_group_entries, add_launch_entries, add_unsupported_entries}) {
      add(entries);
    }
    return entries;
  }();
  return table;
}

}  // namespace triveni::opencl

extern "C" [[gnu::visibility("default")]] void* clGetExtensionFunctionAddress(const char* func_name) {
  return triveni::opencl::extension_function(func_name);
}
