// One explicit step of the heat equation on an n by n plate with insulated edges.
kernel void diffuse(global const float* before, global float* after, int n, float rate) {
  const int x = get_global_id(0);
  const int y = get_global_id(1);
  if (x >= n || y >= n) return;
  const float centre = before[y * n + x];
  const float west = before[y * n + max(x - 1, 0)];
  const float east = before[y * n + min(x + 1, n - 1)];
  const float north = before[max(y - 1, 0) * n + x];
  const float south = before[min(y + 1, n - 1) * n + x];
  after[y * n + x] = centre + rate * (west + east + north + south - 4.0f * centre);
}
