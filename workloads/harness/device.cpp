#include "workloads/harness/device.hpp"

#include <array>

#include "workloads/harness/failure.hpp"

namespace workload {
namespace {

void check(cl_int status, const char* call) {
  if (status != CL_SUCCESS) fail("%s failed with OpenCL error %d", call, status);
}

cl_device_id first_device() {
  cl_platform_id platform = nullptr;
  cl_uint platforms = 0;
  if (clGetPlatformIDs(1, &platform, &platforms) != CL_SUCCESS || platforms == 0) {
    fail("no OpenCL platform was found; start this program with `triveni run --`");
  }
  cl_device_id device = nullptr;
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr), "clGetDeviceIDs");
  return device;
}

std::vector<char> build_log(cl_program program, cl_device_id device) {
  std::size_t size = 0;
  clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, nullptr, &size);
  std::vector<char> log(size + 1);
  clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, size, log.data(), nullptr);
  return log;
}

cl_ulong event_time(cl_event event, cl_profiling_info moment) {
  cl_ulong nanoseconds = 0;
  check(clGetEventProfilingInfo(event, moment, sizeof nanoseconds, &nanoseconds, nullptr), "clGetEventProfilingInfo");
  return nanoseconds;
}

std::size_t round_up(int items, int group) { return static_cast<std::size_t>(ceil_div(items, group)) * group; }

}  // namespace

Device::Device(const char* source, const char* options) {
  cl_device_id device = first_device();
  cl_int status = CL_SUCCESS;
  context_ = clCreateContext(nullptr, 1, &device, nullptr, nullptr, &status);
  check(status, "clCreateContext");
  queue_ = clCreateCommandQueue(context_, device, CL_QUEUE_PROFILING_ENABLE, &status);
  check(status, "clCreateCommandQueue");
  program_ = clCreateProgramWithSource(context_, 1, &source, nullptr, &status);
  check(status, "clCreateProgramWithSource");
  status = clBuildProgram(program_, 1, &device, options, nullptr, nullptr);
  if (status == CL_BUILD_PROGRAM_FAILURE) fail("the kernels do not compile:\n%s", build_log(program_, device).data());
  check(status, "clBuildProgram");
}

Device::~Device() {
  clFinish(queue_);
  if (latest_launch_ != nullptr) clReleaseEvent(latest_launch_);
  for (cl_mem memory : buffers_) clReleaseMemObject(memory);
  clReleaseProgram(program_);
  clReleaseCommandQueue(queue_);
  clReleaseContext(context_);
}

void Device::launch(const char* kernel_name, Range items, Range group, std::initializer_list<Argument> arguments) {
  cl_int status = CL_SUCCESS;
  cl_kernel kernel = clCreateKernel(program_, kernel_name, &status);
  check(status, "clCreateKernel");
  cl_uint index = 0;
  for (const Argument& argument : arguments) {
    check(clSetKernelArg(kernel, index++, argument.size, argument.value), "clSetKernelArg");
  }

  const cl_uint dimensions = items.y == 1 && group.y == 1 ? 1 : 2;
  const std::array global{round_up(items.x, group.x), round_up(items.y, group.y)};
  const std::array local{static_cast<std::size_t>(group.x), static_cast<std::size_t>(group.y)};
  cl_event event = nullptr;
  status = clEnqueueNDRangeKernel(queue_, kernel, dimensions, nullptr, global.data(), local.data(), 0, nullptr, &event);
  clReleaseKernel(kernel);
  check(status, "clEnqueueNDRangeKernel");
  if (latest_launch_ != nullptr) clReleaseEvent(latest_launch_);
  latest_launch_ = event;
}

double Device::latest_launch_nanoseconds() const {
  check(clWaitForEvents(1, &latest_launch_), "clWaitForEvents");
  return static_cast<double>(event_time(latest_launch_, CL_PROFILING_COMMAND_END) -
                             event_time(latest_launch_, CL_PROFILING_COMMAND_START));
}

cl_mem Device::create_buffer(std::size_t bytes, const void* content) {
  const cl_mem_flags flags = CL_MEM_READ_WRITE | (content != nullptr ? CL_MEM_COPY_HOST_PTR : 0);
  cl_int status = CL_SUCCESS;
  cl_mem memory = clCreateBuffer(context_, flags, bytes, const_cast<void*>(content), &status);
  if (status != CL_SUCCESS) fail("the device refused a buffer of %zu bytes (OpenCL error %d)", bytes, status);
  buffers_.push_back(memory);
  return memory;
}

void Device::read_buffer(cl_mem memory, std::size_t bytes, void* destination) {
  check(clEnqueueReadBuffer(queue_, memory, CL_TRUE, 0, bytes, destination, 0, nullptr, nullptr),
        "clEnqueueReadBuffer");
}

}  // namespace workload
