// Work-item and work-group functions. Between barriers, the items of a group run one after another, in order.

static ulong on_axis(enum ItemValue value, uint axis, ulong beyond) { return axis < 3 ? __item[value + axis] : beyond; }

BUILT_IN uint get_work_dim(void) { return __item[item_dimensions]; }
BUILT_IN size_t get_local_id(uint axis) { return on_axis(item_local_id, axis, 0); }
BUILT_IN size_t get_group_id(uint axis) { return on_axis(item_group_id, axis, 0); }
BUILT_IN size_t get_local_size(uint axis) { return on_axis(item_local_size, axis, 1); }
BUILT_IN size_t get_enqueued_local_size(uint axis) { return on_axis(item_enqueued_size, axis, 1); }
BUILT_IN size_t get_global_size(uint axis) { return on_axis(item_global_size, axis, 1); }
BUILT_IN size_t get_global_offset(uint axis) { return on_axis(item_global_offset, axis, 0); }

BUILT_IN size_t get_num_groups(uint axis) {
  return (uint)(get_global_size(axis) - 1) / (uint)get_enqueued_local_size(axis) + 1;
}

static size_t place_in_grid(uint axis) {
  return get_group_id(axis) * get_enqueued_local_size(axis) + get_local_id(axis);
}
static size_t place_in_group(size_t x, size_t y, size_t z) {
  return (z * get_local_size(1) + y) * get_local_size(0) + x;
}

BUILT_IN size_t get_global_id(uint axis) { return get_global_offset(axis) + place_in_grid(axis); }
BUILT_IN size_t get_local_linear_id(void) { return place_in_group(get_local_id(0), get_local_id(1), get_local_id(2)); }

BUILT_IN size_t get_global_linear_id(void) {
  return (place_in_grid(2) * get_global_size(1) + place_in_grid(1)) * get_global_size(0) + place_in_grid(0);
}

static bool is_first_item(void) { return get_local_linear_id() == 0; }

BUILT_IN void barrier(cl_mem_fence_flags flags) { __barrier(); }
BUILT_IN void work_group_barrier(cl_mem_fence_flags flags) { __barrier(); }
BUILT_IN void work_group_barrier(cl_mem_fence_flags flags, memory_scope scope) { __barrier(); }

// Volatile where the items see different values, which tells the back end so.
#define RUNNING(T) (*(volatile T*)__item[item_scratch])

// Each function ends with a barrier, after which the next may use the scratch word.
#define COLLECTIVE(T, name, identity, COMBINE)                                                    \
  static T before_##name##_##T(T x) {                                                             \
    const T before = is_first_item() ? identity : RUNNING(T);                                     \
    RUNNING(T) = COMBINE(before, x);                                                              \
    __barrier();                                                                                  \
    return before;                                                                                \
  }                                                                                               \
  BUILT_IN T work_group_scan_exclusive_##name(T x) { return before_##name##_##T(x); }             \
  BUILT_IN T work_group_scan_inclusive_##name(T x) { return COMBINE(before_##name##_##T(x), x); } \
  BUILT_IN T work_group_reduce_##name(T x) {                                                      \
    before_##name##_##T(x);                                                                       \
    return result_##T();                                                                          \
  }

#define BROADCAST(T)                                                          \
  static T result_##T(void) {                                                 \
    const T result = *(T*)__item[item_scratch];                               \
    __barrier();                                                              \
    return result;                                                            \
  }                                                                           \
  BUILT_IN T work_group_broadcast(T value, size_t x, size_t y, size_t z) {    \
    if (get_local_linear_id() == place_in_group(x, y, z)) RUNNING(T) = value; \
    __barrier();                                                              \
    return result_##T();                                                      \
  }

#include "work_groups.cl"
