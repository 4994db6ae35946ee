// Each work-item adds up words from places that a xorshift generator picks.
kernel void gather(global const uint* table, global uint* sums, uint words, int reads) {
  const uint item = get_global_id(0);
  if (item >= words) return;
  uint state = (item + 1) * 0x9e3779b1u;
  uint sum = 0;
  for (int i = 0; i < reads; ++i) {
    state ^= state << 13;
    state ^= state >> 17;
    state ^= state << 5;
    sum += table[mul_hi(state, words)];
  }
  sums[item] = sum;
}
