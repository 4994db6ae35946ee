// A shift register of the vertices whose marks may still be on their way into the RAM.
#define RECENT 8

// Says whether the vertex is among them, and shifts it in.
bool recall(int recent[RECENT], int vertex) {
  bool found = false;
#pragma unroll
  for (int k = 0; k < RECENT; ++k) {
    found |= recent[k] == vertex;
    recent[k] = k + 1 < RECENT ? recent[k + 1] : vertex;
  }
  return found;
}
