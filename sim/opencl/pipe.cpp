#include "sim/opencl/pipe.hpp"

#include <algorithm>
#include <bit>

#include "sim/isa/pipe_layout.h"
#include "sim/opencl/device.hpp"
#include "sim/opencl/entry.hpp"

namespace triveni::opencl {
namespace {

constexpr cl_mem_flags pipe_flags = CL_MEM_READ_WRITE | CL_MEM_HOST_NO_ACCESS;

PipeHeader empty_pipe(cl_uint capacity) {
  require(capacity <= 1U << 30, CL_MEM_OBJECT_ALLOCATION_FAILURE);  // positions must tell four laps apart
  const cl_uint slots = std::bit_ceil(std::max(capacity, 32U));
  // Any even lap would do. From this one, positions wrap early in the life of every pipe, and not only after hours.
  const cl_uint start = -2 * slots;
  return {.capacity = capacity,
          .slots = slots,
          .packets_offset = static_cast<cl_uint>(round_up(sizeof(PipeHeader) + 2 * slots / 8, sizeof(cl_long16))),
          .ends = {{.available = 0, .reserved = start, .committed = start},
                   {.available = capacity, .reserved = start, .committed = start}}};
}

std::size_t pipe_bytes(cl_uint packet_bytes, cl_uint capacity) {
  require(packet_bytes > 0 && packet_bytes <= Pipe::largest_packet && capacity > 0, CL_INVALID_PIPE_SIZE);
  const PipeHeader header = empty_pipe(capacity);
  const std::size_t bytes = header.packets_offset + std::size_t{header.slots} * packet_bytes;
  require(bytes <= Device::largest_shared_buffer(), CL_MEM_OBJECT_ALLOCATION_FAILURE);
  return bytes;
}

}  // namespace

Pipe::Pipe(Context& context, cl_uint packet_bytes, cl_uint capacity)
    : MemoryKind(context, pipe_flags, pipe_bytes(packet_bytes, capacity), nullptr),
      packet_bytes_(packet_bytes),
      capacity_(capacity) {
  const PipeHeader header = empty_pipe(capacity);
  store(address(), &header, sizeof header);
}

namespace {

cl_mem create_pipe(Context& context, cl_mem_flags flags, cl_uint packet_bytes, cl_uint capacity,
                   const cl_pipe_properties* properties) {
  require(std::ranges::any_of(context.devices(), &Device::is_gpu), CL_INVALID_OPERATION);
  require((flags & ~pipe_flags) == 0 && !properties, CL_INVALID_VALUE);
  return Pipe::create(context, packet_bytes, capacity);
}

Info pipe_info(Pipe& pipe, cl_pipe_info name) {
  switch (name) {
    case CL_PIPE_PACKET_SIZE: return pipe.packet_bytes();
    case CL_PIPE_MAX_PACKETS: return pipe.capacity();
    default: throw Failure{CL_INVALID_VALUE};
  }
}

}  // namespace

void add_pipe_entries(cl_icd_dispatch& table) {
  table.clCreatePipe = entry<create_pipe>;
  table.clGetPipeInfo = entry<pipe_info>;
}

}  // namespace triveni::opencl
