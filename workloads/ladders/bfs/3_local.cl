// The single work-item keeps a mark for each vertex on the chip, and only ever writes the levels. An edge now waits a
// few cycles for the one before.
#include "on_chip.h"

kernel void search(global const int* restrict edge_starts, global const int* restrict targets,
                   global int* restrict levels, global int* restrict queue, int vertices, int source) {
  local bool seen[MOST_VERTICES];
  for (int vertex = 0; vertex < vertices; ++vertex) seen[vertex] = vertex == source;

  for (int head = 0, tail = 1, level = 1; head < tail; ++level) {
    // This level reads only the part of the queue that earlier levels wrote.
#pragma ivdep array(queue)
    for (const int level_end = tail; head < level_end; ++head) {
      const int vertex = queue[head];
      const int end = edge_starts[vertex + 1];
      for (int edge = edge_starts[vertex]; edge < end; ++edge) {
        const int target = targets[edge];
        if (!seen[target]) {
          levels[target] = level;
          queue[tail++] = target;
        }
        seen[target] = true;
      }
    }
  }
}
