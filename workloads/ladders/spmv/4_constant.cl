// As the unrolled rung, with the vector in constant memory: its eight readers share one cache on the chip.
#define VECTOR_SPACE constant
#include "step.h"

kernel void multiply(global const int* restrict row_starts, global const int* restrict columns,
                     global const float* restrict values, constant float* restrict x, global float* restrict y,
                     int rows) {
  multiply_rows(row_starts, columns, values, x, y, 0, rows);
}
