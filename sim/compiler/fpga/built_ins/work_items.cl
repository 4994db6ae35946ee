// Work-item and work-group functions. Their numbers fit an int, which keeps the sums in addresses linear.

static int on_axis(enum ItemNumber number, uint axis, int beyond) {
  if (axis == 0) return __fpga_item(number);
  if (axis == 1) return __fpga_item(number + 1);
  return axis == 2 ? __fpga_item(number + 2) : beyond;
}

static int place_in_grid(uint axis) {
  return (int)get_group_id(axis) * (int)get_local_size(axis) + (int)get_local_id(axis);
}
static int place_in_group(int x, int y, int z) { return (z * (int)get_local_size(1) + y) * (int)get_local_size(0) + x; }
static int group_size(void) { return get_local_size(0) * get_local_size(1) * get_local_size(2); }

// The GPU's library has OpenCL's names for these.
uint __ockl_get_work_dim(void) { return __fpga_item(item_dimensions); }
size_t __ockl_get_local_id(uint axis) { return on_axis(item_local_id, axis, 0); }
size_t __ockl_get_group_id(uint axis) { return on_axis(item_group_id, axis, 0); }
size_t __ockl_get_local_size(uint axis) { return on_axis(item_local_size, axis, 1); }
size_t __ockl_get_enqueued_local_size(uint axis) { return get_local_size(axis); }
size_t __ockl_get_global_size(uint axis) { return on_axis(item_global_size, axis, 1); }
size_t __ockl_get_num_groups(uint axis) { return on_axis(item_groups, axis, 1); }
size_t __ockl_get_global_offset(uint axis) { return on_axis(item_global_offset, axis, 0); }
size_t __ockl_get_global_id(uint axis) { return (int)get_global_offset(axis) + place_in_grid(axis); }
size_t __ockl_get_local_linear_id(void) { return place_in_group(get_local_id(0), get_local_id(1), get_local_id(2)); }
size_t __ockl_get_global_linear_id(void) {
  return (place_in_grid(2) * get_global_size(1) + place_in_grid(1)) * get_global_size(0) + place_in_grid(0);
}

BUILT_IN void barrier(cl_mem_fence_flags flags) { __fpga_barrier(flags); }
BUILT_IN void work_group_barrier(cl_mem_fence_flags flags) { __fpga_barrier(flags); }
BUILT_IN void work_group_barrier(cl_mem_fence_flags flags, memory_scope scope) { __fpga_barrier(flags); }

// Every item gets what the item `source` gave.
#define EXCHANGE(T)                                               \
  static T exchange_##T(T given, int source) {                    \
    *(local T*)&__fpga_scratch()[get_local_linear_id()] = given;  \
    barrier(CLK_LOCAL_MEM_FENCE);                                 \
    const T taken = *(local T*)&__fpga_scratch()[max(source, 0)]; \
    barrier(CLK_LOCAL_MEM_FENCE);                                 \
    return taken;                                                 \
  }

// In each round of a scan, an item adds what lies twice as far before it.
#define COLLECTIVE(T, name, identity, COMBINE)                                                          \
  BUILT_IN T work_group_scan_inclusive_##name(T x) {                                                    \
    const int id = get_local_linear_id();                                                               \
    for (int distance = 1; distance < group_size(); distance *= 2) {                                    \
      const T before = exchange_##T(x, id - distance);                                                  \
      if (id >= distance) x = COMBINE(before, x);                                                       \
    }                                                                                                   \
    return x;                                                                                           \
  }                                                                                                     \
  BUILT_IN T work_group_scan_exclusive_##name(T x) {                                                    \
    const T before = exchange_##T(work_group_scan_inclusive_##name(x), (int)get_local_linear_id() - 1); \
    return get_local_linear_id() == 0 ? identity : before;                                              \
  }                                                                                                     \
  BUILT_IN T work_group_reduce_##name(T x) {                                                            \
    return exchange_##T(work_group_scan_inclusive_##name(x), group_size() - 1);                         \
  }

#define BROADCAST(T)                                                       \
  EXCHANGE(T)                                                              \
  BUILT_IN T work_group_broadcast(T value, size_t x, size_t y, size_t z) { \
    return exchange_##T(value, place_in_group(x, y, z));                   \
  }

#include "sim/compiler/cpu/built_ins/work_groups.cl"
