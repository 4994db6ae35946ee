// Address spaces, fences and the kernel's half of printf.

static bool has_tag(const void* p, enum GenericTag tag) { return (ulong)p >> 32 == tag; }

bool __ockl_is_local_addr(const void* p) { return has_tag(p, generic_local); }
local void* __ockl_to_local(void* p) { return has_tag(p, generic_local) ? (local void*)p : NULL; }
private
void* __ockl_to_private(void* p) { return has_tag(p, generic_private) ? (private void*)p : NULL; }
global void* __ockl_to_global(void* p) {
  return has_tag(p, generic_local) || has_tag(p, generic_private) ? NULL : (global void*)p;
}

BUILT_IN void mem_fence(cl_mem_fence_flags flags) { __fpga_fence(flags); }
BUILT_IN void read_mem_fence(cl_mem_fence_flags flags) { __fpga_fence(flags); }
BUILT_IN void write_mem_fence(cl_mem_fence_flags flags) { __fpga_fence(flags); }
BUILT_IN void atomic_work_item_fence(cl_mem_fence_flags flags, memory_order order, memory_scope scope) {
  __fpga_fence(order == memory_order_relaxed ? 0 : flags);
}

#define WAIT(space)                                                   \
  BUILT_IN void wait_group_events(int count, space event_t* events) { \
    __fpga_barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);       \
  }
WAIT(private)
WAIT(generic)

// Appends a record to the buffer that sim/opencl/printf.hpp describes.
int __printf(const private uchar* record, uint bytes) {
  global uint* header = __fpga_printf_buffer();
  const uint used = atomic_add(header, bytes);
  if (used + bytes > header[1] - 2 * sizeof(uint)) {
    atomic_min(header, used);
    return -1;
  }
  __builtin_memcpy((global uchar*)(header + 2) + used, record, bytes);
  return 0;
}
