#define RADIUS 4
#define AREA ((2 * RADIUS + 1) * (2 * RADIUS + 1))

// Hoare's selection. Its indices depend on the data, so the array cannot live in registers.
float middle_value(float* values) {
  int left = 0;
  int right = AREA - 1;
  while (left < right) {
    const float pivot = values[AREA / 2];
    int low = left;
    int high = right;
    while (low <= high) {
      while (values[low] < pivot) ++low;
      while (values[high] > pivot) --high;
      if (low > high) break;
      const float moved = values[low];
      values[low++] = values[high];
      values[high--] = moved;
    }
    if (high < AREA / 2) left = low;
    if (low > AREA / 2) right = high;
  }
  return values[AREA / 2];
}

// Filters an n by n image that has a border of RADIUS pixels all round.
kernel void median(global const float* image, global float* filtered, int n) {
  const int x = get_global_id(0);
  const int y = get_global_id(1);
  if (x >= n || y >= n) return;
  float window[AREA];
  int filled = 0;
  for (int row = y; row <= y + 2 * RADIUS; ++row) {
    for (int column = 0; column <= 2 * RADIUS; ++column) window[filled++] = image[row * (n + 2 * RADIUS) + x + column];
  }
  filtered[y * n + x] = middle_value(window);
}
