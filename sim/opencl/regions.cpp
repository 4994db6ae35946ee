#include "sim/opencl/regions.hpp"

#include "sim/opencl/entry.hpp"
#include "sim/opencl/submission.hpp"

namespace triveni::opencl {
namespace {

void enqueue_region_mark(Queue& queue, const char* name, cl_bool begins) {
  constexpr std::size_t longest_name = 1024;
  require(name != nullptr && *name != '\0' && strnlen(name, longest_name + 1) <= longest_name, CL_INVALID_VALUE);
  Submission(queue, CL_COMMAND_MARKER, 0, nullptr, nullptr).submit(driver::Marker{name, begins != CL_FALSE});
}

}  // namespace

void* region_function(std::string_view name) {
  cl_int (*const function)(cl_command_queue, const char*, cl_bool) = entry<enqueue_region_mark>;
  return name == "clEnqueueRegionMarkTRIVENI" ? reinterpret_cast<void*>(function) : nullptr;
}

}  // namespace triveni::opencl
