// An iteration takes eight entries through a tree of adders, so a row waits for the running sum an eighth as often.
#define VECTOR_SPACE global
#include "step.h"

kernel void multiply(global const int* restrict row_starts, global const int* restrict columns,
                     global const float* restrict values, global const float* restrict x, global float* restrict y,
                     int rows) {
  multiply_rows(row_starts, columns, values, x, y, 0, rows);
}
