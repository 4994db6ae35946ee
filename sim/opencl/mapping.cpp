// Mapping a buffer. The program gets the simulated memory itself, or its own with CL_MEM_USE_HOST_PTR.
#include <algorithm>

#include "sim/opencl/entry.hpp"
#include "sim/opencl/submission.hpp"

namespace triveni::opencl {
namespace {

// Mapping moves no bytes, but still takes a transfer's set-up time.
Work empty_transfer(Address address) { return driver::Read{.from = {address}}; }

void* map_buffer(Queue& queue, Buffer& buffer, cl_bool blocking, cl_map_flags flags, std::size_t offset,
                 std::size_t bytes, cl_uint wait_count, const cl_event* waits, cl_event* event) {
  Submission submission(queue, CL_COMMAND_MAP_BUFFER, wait_count, waits, event);
  const Address address = submission.use(buffer, offset, bytes);
  const bool discards = flags == CL_MAP_WRITE_INVALIDATE_REGION;
  require(discards || (flags & ~cl_map_flags{CL_MAP_READ | CL_MAP_WRITE}) == 0, CL_INVALID_VALUE);
  const bool writes = flags != CL_MAP_READ;
  if (flags & CL_MAP_READ) buffer.check_host_may_read();
  if (writes) buffer.check_host_may_write();

  std::byte* pointer =
      buffer.host_memory() ? buffer.host_memory() + offset : session::driver().view(address, bytes).data();
  const CommandId command = submission.submit(empty_transfer(address), blocking);
  // The program's own memory is written back by its HostMirror.
  buffer.mappings().push_back({pointer, address, bytes, writes && !buffer.mirror(), blocking != CL_FALSE, command});
  return pointer;
}

// Hands the program's writes to the device, and answers what is left for the unmap command to do.
Work write_back(const Mapping& mapping) {
  if (!mapping.needs_write_back) return empty_transfer(mapping.address);
  // The map may be waiting for a user event that is set only after this call.
  if (!mapping.blocking && Commands::get().any_gate_closed()) {
    return driver::Write{{mapping.pointer}, {mapping.address}, {mapping.bytes}};
  }
  session::wait(mapping.command);
  store(mapping.address, mapping.pointer, mapping.bytes);
  return empty_transfer(mapping.address);
}

void unmap_buffer(Queue& queue, Buffer& buffer, void* pointer, cl_uint wait_count, const cl_event* waits,
                  cl_event* event) {
  Submission submission(queue, CL_COMMAND_UNMAP_MEM_OBJECT, wait_count, waits, event);
  const auto found = std::ranges::find(buffer.mappings(), static_cast<std::byte*>(pointer), &Mapping::pointer);
  require(found != buffer.mappings().end(), CL_INVALID_VALUE);
  const Mapping mapping = *found;
  submission.use(buffer, mapping.address - buffer.address(), mapping.bytes);
  buffer.mappings().erase(found);
  submission.submit(write_back(mapping));
}

// Host and device share one memory, so nothing moves.
void migrate_buffers(Queue& queue, cl_uint count, const cl_mem* buffers, cl_mem_migration_flags flags,
                     cl_uint wait_count, const cl_event* waits, cl_event* event) {
  constexpr cl_mem_migration_flags known = CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED;
  Submission submission(queue, CL_COMMAND_MIGRATE_MEM_OBJECTS, wait_count, waits, event);
  for (cl_mem buffer : required_list(count, buffers)) submission.use(*Buffer::find(buffer));
  require((flags & ~known) == 0, CL_INVALID_VALUE);
  submission.submit(driver::Marker{});
}

}  // namespace

void add_mapping_entries(cl_icd_dispatch& table) {
  table.clEnqueueMapBuffer = entry<map_buffer>;
  table.clEnqueueUnmapMemObject = entry<unmap_buffer>;
  table.clEnqueueMigrateMemObjects = entry<migrate_buffers>;
}

}  // namespace triveni::opencl
