// The nest of loops becomes three kernels with one loop each, so that no pipeline drains between rows.
//
//   fetch_ranges --ranges--> multiply --parts--> add_up
#pragma OPENCL EXTENSION cl_intel_channels : enable
#define VECTOR_SPACE constant
#include "step.h"

#define SUMS 8

typedef struct {
  float sum;
  int ends_row;
} Part;

channel int2 ranges __attribute__((depth(64)));
channel Part parts __attribute__((depth(64)));

kernel void fetch_ranges(global const int* restrict row_starts, int rows) {
  for (int row = 0; row < rows; ++row) write_channel_intel(ranges, (int2)(row_starts[row], row_starts[row + 1]));
}

// An iteration handles eight entries, and takes the next range when it has run out.
kernel void multiply(global const int* restrict columns, global const float* restrict values,
                     constant float* restrict x, int rows) {
  for (int row = 0, i = 0, end = 0; row < rows; i += WIDTH) {
    if (i >= end) {
      const int2 range = read_channel_intel(ranges);
      i = range.x;
      end = range.y;
    }
    const Part part = {step_sum(columns, values, x, i, end), i + WIDTH >= end};
    write_channel_intel(parts, part);
    row += part.ends_row;
  }
}

// The running sums shift as in the third rung. They are never cleared: those of earlier rows just do not count.
kernel void add_up(global float* restrict y, int rows) {
  float sums[SUMS] = {0};
  for (int row = 0, earlier_parts = 0; row < rows;) {
    const Part part = read_channel_intel(parts);
    const float sum = part.sum + (earlier_parts >= SUMS ? sums[0] : 0.0f);
    float total = 0.0f;
#pragma unroll
    for (int k = 0; k < SUMS; ++k) {
      sums[k] = k + 1 < SUMS ? sums[k + 1] : sum;
      total += earlier_parts >= SUMS - 1 - k ? sums[k] : 0.0f;
    }
    if (part.ends_row) y[row++] = total;
    earlier_parts = part.ends_row ? 0 : earlier_parts + 1;
  }
}
