// The orbits are chaotic: only if every device rounds alike may any of them take any item.
#pragma OPENCL FP_CONTRACT OFF
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

// Both kernels turn `count` words from `begin` on into as many results.

// Scrambles a word for as many blocks of 16 rounds as its low byte says.
kernel void hashes(global const uint* restrict words, global uint* restrict results, uint begin, uint count) {
  const uint item = get_global_id(0);
  if (item >= count) return;
  uint word = words[begin + item];
  for (uint blocks = word & 255; blocks > 0; --blocks) {
#pragma unroll
    for (int round = 0; round < 16; ++round) word = (word ^ word >> 15) * 0x2c1b3c6d;
  }
  results[item] = word;
}

// The steps, up to 64, that a point takes to leave the Mandelbrot set's circle. A word holds its two coordinates.
kernel void orbits(global const uint* restrict words, global uint* restrict results, uint begin, uint count) {
  const uint item = get_global_id(0);
  if (item >= count) return;
  const uint word = words[begin + item];
  const double2 c = (double2)(word & 0xffff, word >> 16) * 0x1p-14 - 2.0;
  double2 z = 0.0;
  uint steps = 0;
  for (; steps < 64 && z.x * z.x + z.y * z.y <= 4.0; ++steps) z = (double2)(z.x * z.x - z.y * z.y, 2.0 * z.x * z.y) + c;
  results[item] = steps;
}
