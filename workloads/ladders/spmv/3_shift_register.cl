// As the unrolled rung, with eight running sums in a shift register. Each is needed again only eight iterations later,
// so one starts every cycle. The price is adding them up after each row.
#define VECTOR_SPACE global
#include "step.h"

#define SUMS 8

kernel void multiply(global const int* restrict row_starts, global const int* restrict columns,
                     global const float* restrict values, global const float* restrict x, global float* restrict y,
                     int rows) {
  for (int row = 0; row < rows; ++row) {
    const int end = row_starts[row + 1];
    float s[SUMS] = {0};
    for (int i = row_starts[row]; i < end; i += WIDTH) {
      const float sum = s[0] + step_sum(columns, values, x, i, end);
#pragma unroll
      for (int k = 0; k < SUMS; ++k) s[k] = k + 1 < SUMS ? s[k + 1] : sum;
    }
    y[row] = ((s[0] + s[1]) + (s[2] + s[3])) + ((s[4] + s[5]) + (s[6] + s[7]));
  }
}
