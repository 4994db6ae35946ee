#include "sim/opencl/buffer.hpp"

#include <bit>

#include "sim/opencl/device.hpp"
#include "sim/opencl/entry.hpp"
#include "sim/opencl/fpga.hpp"

namespace triveni::opencl {
namespace {

constexpr cl_mem_flags kernel_access = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY;
constexpr cl_mem_flags host_access = CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS;
constexpr cl_mem_flags placement = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;

void check_flags(cl_mem_flags flags, cl_mem_flags allowed) {
  require((flags & ~allowed) == 0, CL_INVALID_VALUE);
  require(std::popcount(flags & kernel_access) <= 1 && std::popcount(flags & host_access) <= 1, CL_INVALID_VALUE);
  require(!(flags & CL_MEM_USE_HOST_PTR) || (flags & placement) == CL_MEM_USE_HOST_PTR, CL_INVALID_VALUE);
}

// A sub-buffer may narrow its parent's access, and inherits what it does not state.
cl_mem_flags inherit_flags(cl_mem_flags flags, cl_mem_flags parent) {
  check_flags(flags, kernel_access | host_access);
  for (const cl_mem_flags group : {kernel_access, host_access, placement}) {
    const cl_mem_flags own = flags & group;
    const cl_mem_flags limit = parent & group & ~cl_mem_flags{CL_MEM_READ_WRITE};
    require(own == 0 || limit == 0 || own == limit || own == CL_MEM_HOST_NO_ACCESS, CL_INVALID_VALUE);
    if (own == 0) flags |= parent & group;
  }
  return flags;
}

}  // namespace

void check_memory_flags(cl_mem_flags flags) { check_flags(flags, kernel_access | host_access | placement); }

MemoryObject::MemoryObject(Context& context, cl_mem_flags flags, std::size_t bytes, void* host_memory)
    : context_(context.shared()), flags_(flags == 0 ? CL_MEM_READ_WRITE : flags), region_{0, bytes} {
  check_memory_flags(flags & ~fpga_memory_flags(context));
  require(bytes > 0 && bytes <= context.devices().largest_buffer(), CL_INVALID_BUFFER_SIZE);
  require((host_memory != nullptr) == ((flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)) != 0),
          CL_INVALID_HOST_PTR);
  if (flags & CL_MEM_USE_HOST_PTR) {
    host_memory_ = static_cast<std::byte*>(host_memory);
    shared_memory_ = SharedMemory::holding(host_memory, bytes, CL_INVALID_BUFFER_SIZE);
  }
  if (shared_memory_) {
    address_ = address_of(host_memory);
    return;
  }
  address_ = memory_
                 .emplace(session::driver().allocate(bytes, driver::Sharing::coarse, bank_of(flags)),
                          CL_MEM_OBJECT_ALLOCATION_FAILURE)
                 .address();
  if (host_memory) store(address_, host_memory, bytes);
  if (host_memory_) mirror_ = std::make_shared<HostMirror>(std::span(host_memory_, bytes), address_);
}

MemoryObject::MemoryObject(MemoryObject& parent, cl_mem_flags flags, cl_buffer_region region)
    : context_(parent.context_),
      parent_(parent.shared()),
      shared_memory_(parent.shared_memory_),
      address_(parent.address_ + region.origin),
      flags_(inherit_flags(flags & ~fpga_memory_flags(*context_), parent.flags_)),
      region_(region),
      mirror_(parent.mirror_) {
  require(region.size > 0, CL_INVALID_BUFFER_SIZE);
  require(parent.holds(region.origin, region.size), CL_INVALID_VALUE);
  require(region.origin % Device::buffer_alignment == 0, CL_MISALIGNED_SUB_BUFFER_OFFSET);
  if (parent.host_memory_) host_memory_ = parent.host_memory_ + region.origin;
}

MemoryObject::~MemoryObject() {
  if (destructor_callbacks_.empty()) return;
  attempt([&] {
    Commands::get().after_all_until(last_use_, {destructor_callbacks_.rbegin(), destructor_callbacks_.rend()});
  });
}

void MemoryObject::check_host_may_read() const {
  require(!(flags_ & (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS)), CL_INVALID_OPERATION);
}

void MemoryObject::check_host_may_write() const {
  require(!(flags_ & (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS)), CL_INVALID_OPERATION);
}

void MemoryObject::note_use(CommandId command) {
  last_use_ = command;
  if (parent_) parent_->note_use(command);
}

namespace {

cl_mem create_buffer(Context& context, cl_mem_flags flags, std::size_t bytes, void* host_memory) {
  return Buffer::create(context, flags, bytes, host_memory);
}

cl_mem create_sub_buffer(Buffer& parent, cl_mem_flags flags, cl_buffer_create_type type, const void* region) {
  require(!parent.parent(), CL_INVALID_MEM_OBJECT);
  require(type == CL_BUFFER_CREATE_TYPE_REGION && region, CL_INVALID_VALUE);
  return Buffer::create(parent, flags, *static_cast<const cl_buffer_region*>(region));
}

void set_destructor_callback(MemoryObject& buffer, void (*callback)(cl_mem, void*), void* user_data) {
  require(callback != nullptr, CL_INVALID_VALUE);
  buffer.on_destruction([callback, handle = buffer.handle(), user_data] { callback(handle, user_data); });
}

Info buffer_info(MemoryObject& buffer, cl_mem_info name) {
  switch (name) {
    case CL_MEM_TYPE: return buffer.type();
    case CL_MEM_FLAGS: return buffer.flags();
    case CL_MEM_SIZE: return buffer.size();
    case CL_MEM_HOST_PTR: return buffer.host_memory();
    case CL_MEM_MAP_COUNT: return static_cast<cl_uint>(buffer.mappings().size());
    case CL_MEM_REFERENCE_COUNT: return buffer.references();
    case CL_MEM_CONTEXT: return buffer.context().handle();
    case CL_MEM_ASSOCIATED_MEMOBJECT: return buffer.parent() ? buffer.parent()->handle() : nullptr;
    case CL_MEM_USES_SVM_POINTER: return buffer.shared_memory() != nullptr;
    case CL_MEM_OFFSET: return buffer.origin();
    default: throw Failure{CL_INVALID_VALUE};
  }
}

}  // namespace

void add_buffer_entries(cl_icd_dispatch& table) {
  table.clCreateBuffer = entry<create_buffer>;
  table.clCreateSubBuffer = entry<create_sub_buffer>;
  table.clRetainMemObject = entry<retain_object<MemoryObject>>;
  table.clReleaseMemObject = entry<release_object<MemoryObject>>;
  table.clSetMemObjectDestructorCallback = entry<set_destructor_callback>;
  table.clGetMemObjectInfo = entry<buffer_info>;
}

}  // namespace triveni::opencl
