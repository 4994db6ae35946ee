#define GROUP 256
#define BLOCK (2 * GROUP)
// A spare word after every 32 spreads the tree's strided accesses over the banks.
#define PADDED(index) ((index) + (index) / 32)

// Replaces each block of values by its exclusive prefix sums, with Blelloch's two sweeps, and stores the block's total.
kernel void scan_blocks(global uint* values, global uint* totals, uint count) {
  local uint tree[PADDED(BLOCK)];
  const uint lane = get_local_id(0);
  const uint start = get_group_id(0) * BLOCK;
  for (uint i = lane; i < BLOCK; i += GROUP) tree[PADDED(i)] = start + i < count ? values[start + i] : 0;

  for (uint stride = 1; stride < BLOCK; stride *= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    const uint right = (lane + 1) * 2 * stride - 1;
    if (right < BLOCK) tree[PADDED(right)] += tree[PADDED(right - stride)];
  }
  if (lane == 0) {
    totals[get_group_id(0)] = tree[PADDED(BLOCK - 1)];
    tree[PADDED(BLOCK - 1)] = 0;
  }
  for (uint stride = BLOCK / 2; stride > 0; stride /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    const uint right = (lane + 1) * 2 * stride - 1;
    if (right < BLOCK) {
      const uint left_sum = tree[PADDED(right - stride)];
      tree[PADDED(right - stride)] = tree[PADDED(right)];
      tree[PADDED(right)] += left_sum;
    }
  }

  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint i = lane; i < BLOCK && start + i < count; i += GROUP) values[start + i] = tree[PADDED(i)];
}

kernel void add_offsets(global uint* values, global const uint* offsets, uint count) {
  const uint i = get_global_id(0);
  if (i < count) values[i] += offsets[i / BLOCK];
}
