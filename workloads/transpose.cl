#define TILE 16

// A tile turns in local memory, so that both the reads and the writes run along rows.
kernel void transpose(global const float* matrix, global float* transposed, int n) {
  local float tile[TILE][TILE + 1];  // the spare column avoids bank conflicts
  const int x = get_local_id(0);
  const int y = get_local_id(1);
  const int left = get_group_id(0) * TILE;
  const int top = get_group_id(1) * TILE;
  if (left + x < n && top + y < n) tile[y][x] = matrix[(top + y) * n + left + x];
  barrier(CLK_LOCAL_MEM_FENCE);
  if (top + x < n && left + y < n) transposed[(left + y) * n + top + x] = tile[x][y];
}
