// One work-item does the whole search, so there are no atomics and only one launch. But an edge cannot read its
// target's level until the edge before has written its own, and that is a round trip through global memory.
#define UNREACHED (-1)

kernel void search(global const int* restrict edge_starts, global const int* restrict targets,
                   global int* restrict levels, global int* restrict queue) {
  for (int head = 0, tail = 1; head < tail; ++head) {
    const int vertex = queue[head];
    const int level = levels[vertex] + 1;
    const int end = edge_starts[vertex + 1];
    for (int edge = edge_starts[vertex]; edge < end; ++edge) {
      const int target = targets[edge];
      if (levels[target] == UNREACHED) {
        levels[target] = level;
        queue[tail++] = target;
      }
    }
  }
}
