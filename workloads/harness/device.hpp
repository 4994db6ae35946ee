// The little of OpenCL's C API that the workloads need.
#pragma once

#include <CL/cl.h>

#include <cstddef>
#include <initializer_list>
#include <vector>

namespace workload {

template <typename T>
struct Buffer {
  cl_mem memory;
  std::size_t count;
};

// A kernel's argument: a buffer or a plain value.
struct Argument {
  template <typename T>
  Argument(const Buffer<T>& buffer) : size(sizeof(cl_mem)), value(static_cast<const void*>(&buffer.memory)) {}
  template <typename T>
  Argument(const T& scalar) : size(sizeof(T)), value(&scalar) {}

  std::size_t size;
  const void* value;
};

// Work-items in one or two dimensions.
struct Range {
  int x;
  int y = 1;
};

constexpr int ceil_div(int dividend, int divisor) { return (dividend + divisor - 1) / divisor; }

// The first device of the first platform, with one program built for it and one in-order queue. It owns its buffers.
class Device {
public:
  explicit Device(const char* source, const char* options = "");
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  ~Device();

  template <typename T>
  Buffer<T> allocate(std::size_t count) {
    return {create_buffer(count * sizeof(T), nullptr), count};
  }

  template <typename T>
  Buffer<T> upload(const std::vector<T>& values) {
    return {create_buffer(values.size() * sizeof(T), values.data()), values.size()};
  }

  // Waits for the kernels launched so far.
  template <typename T>
  std::vector<T> download(const Buffer<T>& buffer) {
    std::vector<T> values(buffer.count);
    read_buffer(buffer.memory, values.size() * sizeof(T), values.data());
    return values;
  }

  // Enqueues a kernel. `items` is rounded up to whole groups, so the kernel must check its bounds.
  void launch(const char* kernel_name, Range items, Range group, std::initializer_list<Argument> arguments);

  // Waits for the latest launch, and returns the time that it took on the device.
  double latest_launch_nanoseconds() const;

private:
  cl_mem create_buffer(std::size_t bytes, const void* content);
  void read_buffer(cl_mem memory, std::size_t bytes, void* destination);

  cl_context context_ = nullptr;
  cl_command_queue queue_ = nullptr;
  cl_program program_ = nullptr;
  cl_event latest_launch_ = nullptr;
  std::vector<cl_mem> buffers_;
};

}  // namespace workload
