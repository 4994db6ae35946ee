// As the local rung, but a shift register answers for the latest targets. So an edge need not wait for their marks,
// and one starts every cycle.
#include "on_chip.h"
#include "recent.h"

kernel void search(global const int* restrict edge_starts, global const int* restrict targets,
                   global int* restrict levels, global int* restrict queue, int vertices, int source) {
  local bool seen[MOST_VERTICES];
  for (int vertex = 0; vertex < vertices; ++vertex) seen[vertex] = vertex == source;
  int recent[RECENT] = {-1, -1, -1, -1, -1, -1, -1, -1};

  for (int head = 0, tail = 1, level = 1; head < tail; ++level) {
#pragma ivdep array(queue)
    for (const int level_end = tail; head < level_end; ++head) {
      const int vertex = queue[head];
      const int end = edge_starts[vertex + 1];
#pragma ivdep safelen(RECENT)
      for (int edge = edge_starts[vertex]; edge < end; ++edge) {
        const int target = targets[edge];
        if (!recall(recent, target) && !seen[target]) {
          levels[target] = level;
          queue[tail++] = target;
        }
        seen[target] = true;
      }
    }
  }
}
