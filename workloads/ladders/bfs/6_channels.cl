// The nest of loops becomes a ring of three kernels with one loop each, so that no pipeline drains between vertices.
// The queue is a channel too.
//
//   fetch_ranges --ranges--> fetch_targets --candidates--> visit --frontier--> fetch_ranges
#pragma OPENCL EXTENSION cl_intel_channels : enable
#include "on_chip.h"
#include "recent.h"

// These go round the ring in place of a vertex.
#define END_OF_LEVEL (-1)
#define STOP (-2)

channel int frontier __attribute__((depth(MOST_VERTICES)));  // never full, or the ring could jam
channel int2 ranges __attribute__((depth(64)));
channel int candidates __attribute__((depth(64)));

kernel void fetch_ranges(global const int* restrict edge_starts) {
  for (int vertex = 0; vertex != STOP;) {
    vertex = read_channel_intel(frontier);
    write_channel_intel(ranges, vertex < 0 ? (int2)vertex : (int2)(edge_starts[vertex], edge_starts[vertex + 1]));
  }
}

// An iteration handles one edge, and takes the next range when it has run out.
kernel void fetch_targets(global const int* restrict targets) {
  for (int edge = 0, end = 0; end != STOP; ++edge) {
    if (edge >= end) {
      const int2 range = read_channel_intel(ranges);
      edge = range.x;
      end = range.y;
    }
    if (end < 0 || edge < end) write_channel_intel(candidates, end < 0 ? end : targets[edge]);
  }
}

kernel void visit(global int* restrict levels, int vertices, int source) {
  local bool seen[MOST_VERTICES];
  for (int vertex = 0; vertex < vertices; ++vertex) seen[vertex] = vertex == source;
  int recent[RECENT] = {-1, -1, -1, -1, -1, -1, -1, -1};
  write_channel_intel(frontier, source);
  write_channel_intel(frontier, END_OF_LEVEL);

  int level = 1;
  bool level_has_grown = false;
#pragma ivdep safelen(RECENT)
  for (int vertex = 0; vertex != STOP;) {
    vertex = read_channel_intel(candidates);
    const bool is_new = !recall(recent, vertex) && vertex >= 0 && !seen[vertex];
    if (vertex >= 0) seen[vertex] = true;
    if (is_new) levels[vertex] = level;

    const bool ends_level = vertex == END_OF_LEVEL;
    if (is_new || ends_level) write_channel_intel(frontier, is_new || level_has_grown ? vertex : STOP);
    level += ends_level;
    level_has_grown = is_new || (level_has_grown && !ends_level);
  }
}
