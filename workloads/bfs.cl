#define UNREACHED (-1)

// Expands the frontier, which is queue[head] to queue[tail - 1]. Whoever first reaches a vertex appends it to the
// queue.
kernel void expand(global const int* edge_starts, global const int* targets, global int* levels, global int* queue,
                   global int* queue_length, int head, int tail, int level) {
  const int place = head + get_global_id(0);
  if (place >= tail) return;
  const int vertex = queue[place];
  const int end = edge_starts[vertex + 1];
  for (int edge = edge_starts[vertex]; edge < end; ++edge) {
    const int target = targets[edge];
    if (atomic_cmpxchg(&levels[target], UNREACHED, level) == UNREACHED) queue[atomic_inc(queue_length)] = target;
  }
}
