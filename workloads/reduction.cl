#define GROUP 256

// Each work-item adds up a grid-strided share of the values, then a tree in local memory leaves one sum for the group.
kernel void reduce(global const uint* values, global uint* sums, int count) {
  local uint partial[GROUP];
  const int lane = get_local_id(0);
  uint sum = 0;
  for (int i = get_global_id(0); i < count; i += get_global_size(0)) sum += values[i];
  partial[lane] = sum;

  for (int width = GROUP / 2; width > 0; width /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane < width) partial[lane] += partial[lane + width];
  }
  if (lane == 0) sums[get_group_id(0)] = partial[0];
}
