// The iteration is chaotic: only if every platform rounds alike do they all draw the same picture.
#pragma OPENCL FP_CONTRACT OFF

// The steps that each point of an n by n grid, centred on -0.75, takes to escape.
kernel void mandelbrot(global int* picture, int n, float spacing, int limit) {
  const int column = get_global_id(0);
  const int row = get_global_id(1);
  if (column >= n || row >= n) return;
  const float middle = 0.5f * (n - 1);
  const float2 c = (float2)((column - middle) * spacing - 0.75f, (row - middle) * spacing);

  float2 z = 0.0f;
  int steps = 0;
  while (steps < limit && z.x * z.x + z.y * z.y <= 4.0f) {
    z = (float2)(z.x * z.x - z.y * z.y, 2.0f * z.x * z.y) + c;
    ++steps;
  }
  picture[row * n + column] = steps;
}
