#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define STEPS 2048
#define LOADS 16

#define FOUR_TIMES(statement) statement statement statement statement

// A chain of multiply-adds, each waiting for the one before. Its body is 16 long, so the loop costs little.
#define CHAIN(name, type, step)                            \
  kernel void name(global type* results, type a, type b) { \
    type x = get_local_id(0);                              \
    for (int i = 0; i < STEPS / 16; ++i) {                 \
      FOUR_TIMES(FOUR_TIMES(x = step;))                    \
    }                                                      \
    results[get_global_id(0)] = x;                         \
  }

CHAIN(fp32, float, mad(x, a, b))
CHAIN(fp64, double, mad(x, a, b))
CHAIN(int32, uint, (x * a) + b)

float strided_sum(global const float* first, int stride) {
  float sum = 0.0f;
  for (int i = 0; i < LOADS; ++i) sum += first[i * stride];
  return sum;
}

// Each group reads one stretch of memory.
kernel void group_strided(global const float* values, global float* sums) {
  const int first = get_group_id(0) * get_local_size(0) * LOADS + get_local_id(0);
  sums[get_global_id(0)] = strided_sum(values + first, get_local_size(0));
}

// The whole grid reads one stretch, then the next.
kernel void grid_strided(global const float* values, global float* sums) {
  sums[get_global_id(0)] = strided_sum(values + get_global_id(0), get_global_size(0));
}
