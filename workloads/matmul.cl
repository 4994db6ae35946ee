#define TILE 16

// c = a * b for n by n matrices. A group computes one tile of c, staging tiles of a and b in local memory.
kernel void matmul(global const float* a, global const float* b, global float* c, int n) {
  local float a_tile[TILE][TILE];
  local float b_tile[TILE][TILE];
  const int x = get_local_id(0);
  const int y = get_local_id(1);
  const int column = get_global_id(0);
  const int row = get_global_id(1);

  float sum = 0.0f;
  for (int start = 0; start < n; start += TILE) {
    a_tile[y][x] = row < n && start + x < n ? a[row * n + start + x] : 0.0f;
    b_tile[y][x] = column < n && start + y < n ? b[(start + y) * n + column] : 0.0f;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < TILE; ++k) sum += a_tile[y][k] * b_tile[k][x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (row < n && column < n) c[row * n + column] = sum;
}
