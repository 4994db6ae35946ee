// Four copies of the constant rung run at once, each on a quarter of the rows.
#define VECTOR_SPACE constant
#include "step.h"

#define COPY(n)                                                                                                       \
  kernel void multiply_##n(global const int* restrict row_starts, global const int* restrict columns,                 \
                           global const float* restrict values, constant float* restrict x, global float* restrict y, \
                           int rows) {                                                                                \
    multiply_rows(row_starts, columns, values, x, y, n* rows / 4, (n + 1) * rows / 4);                                \
  }

COPY(0)
COPY(1)
COPY(2)
COPY(3)
