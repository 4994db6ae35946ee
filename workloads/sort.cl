// A bitonic network whose comparators all point the same way: the first step of each merge pairs mirrored places.
// Places past the end then act as infinite keys that never move, so any count can be sorted.
#define GROUP 256
#define BLOCK (2 * GROUP)

// The two places that a comparator orders, in the step of a given stride, when merging into runs of a given length.
uint2 places(uint comparator, uint run, uint stride) {
  const uint low = 2 * comparator - (comparator & (stride - 1));
  return (uint2)(low, 2 * stride == run ? low ^ (run - 1) : low + stride);
}

// One step that reaches across blocks.
kernel void merge_far(global uint* keys, uint count, uint run, uint stride) {
  const uint2 pair = places(get_global_id(0), run, stride);
  if (pair.y >= count) return;
  const uint low = keys[pair.x];
  const uint high = keys[pair.y];
  if (low > high) {
    keys[pair.x] = high;
    keys[pair.y] = low;
  }
}

// All the steps that stay within a block, for runs from first_run to last_run long.
kernel void merge_near(global uint* keys, uint count, uint first_run, uint last_run) {
  local uint block[BLOCK];
  const uint lane = get_local_id(0);
  const uint start = get_group_id(0) * BLOCK;
  for (uint i = lane; i < BLOCK; i += GROUP) block[i] = start + i < count ? keys[start + i] : UINT_MAX;

  for (uint run = first_run; run <= last_run; run *= 2) {
    for (uint stride = min(run / 2, (uint)GROUP); stride > 0; stride /= 2) {
      barrier(CLK_LOCAL_MEM_FENCE);
      const uint2 pair = places(lane, run, stride);
      const uint low = block[pair.x];
      const uint high = block[pair.y];
      block[pair.x] = min(low, high);
      block[pair.y] = max(low, high);
    }
  }

  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint i = lane; i < BLOCK && start + i < count; i += GROUP) keys[start + i] = block[i];
}
