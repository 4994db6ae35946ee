// The work-group functions of the CPU and the FPGA. Each defines how its items exchange values: BROADCAST(T), which
// makes the broadcast along three axes, and COLLECTIVE(T, name, identity, COMBINE), the two scans and the reduction.

#define SUM(a, b) ((a) + (b))
#define COLLECTIVES(T, lowest, highest)                                                                         \
  BROADCAST(T)                                                                                                  \
  BUILT_IN T work_group_broadcast(T value, size_t x, size_t y) { return work_group_broadcast(value, x, y, 0); } \
  BUILT_IN T work_group_broadcast(T value, size_t x) { return work_group_broadcast(value, x, 0, 0); }           \
  COLLECTIVE(T, add, 0, SUM)                                                                                    \
  COLLECTIVE(T, min, highest, __builtin_elementwise_min)                                                        \
  COLLECTIVE(T, max, lowest, __builtin_elementwise_max)

COLLECTIVES(int, INT_MIN, INT_MAX)
COLLECTIVES(uint, 0, UINT_MAX)
COLLECTIVES(long, LONG_MIN, LONG_MAX)
COLLECTIVES(ulong, 0, ULONG_MAX)
COLLECTIVES(float, -INFINITY, INFINITY)
COLLECTIVES(double, -INFINITY, INFINITY)

BUILT_IN int work_group_all(int predicate) { return work_group_reduce_min((int)(predicate != 0)); }
BUILT_IN int work_group_any(int predicate) { return work_group_reduce_max((int)(predicate != 0)); }
