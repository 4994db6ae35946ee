#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define GROUP 64

// The pull of all bodies on each. A body is its position and, in w, its mass. They pass through local memory in tiles.
kernel void accelerate(global const double4* bodies, global double* accelerations, int count, double softening) {
  local double4 tile[GROUP];
  const int lane = get_local_id(0);
  const int self = get_global_id(0);
  const double3 position = bodies[min(self, count - 1)].xyz;

  double3 acceleration = 0.0;
  for (int start = 0; start < count; start += GROUP) {
    tile[lane] = start + lane < count ? bodies[start + lane] : (double4)(0.0);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = 0; i < GROUP; ++i) {
      const double3 offset = tile[i].xyz - position;
      const double inverse = rsqrt(dot(offset, offset) + softening);
      acceleration += offset * (tile[i].w * inverse * inverse * inverse);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (self < count) vstore3(acceleration, self, accelerations);
}
