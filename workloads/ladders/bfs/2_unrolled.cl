// Four edges share each round trip: all read their targets' levels before any writes. A bare `#pragma unroll` would
// leave each read waiting for the write before it.
#define UNREACHED (-1)
#define WIDTH 4

kernel void search(global const int* restrict edge_starts, global const int* restrict targets,
                   global int* restrict levels, global int* restrict queue) {
  for (int head = 0, tail = 1; head < tail; ++head) {
    const int vertex = queue[head];
    const int level = levels[vertex] + 1;
    const int end = edge_starts[vertex + 1];
    for (int edge = edge_starts[vertex]; edge < end; edge += WIDTH) {
      int target[WIDTH];
      bool is_new[WIDTH];
#pragma unroll
      for (int k = 0; k < WIDTH; ++k) {
        target[k] = edge + k < end ? targets[edge + k] : vertex;  // which has been reached
        is_new[k] = levels[target[k]] == UNREACHED;
#pragma unroll
        for (int earlier = 0; earlier < WIDTH; ++earlier) is_new[k] &= earlier >= k || target[earlier] != target[k];
      }
#pragma unroll
      for (int k = 0; k < WIDTH; ++k) {
        if (is_new[k]) {
          levels[target[k]] = level;
          queue[tail++] = target[k];
        }
      }
    }
  }
}
