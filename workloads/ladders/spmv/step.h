// What the unrolled rungs do in one iteration. They define VECTOR_SPACE, the address space of x.
#define WIDTH 8

// The sum of the products from entry `first` on, but of no more than WIDTH and of none from `end` on.
float step_sum(global const int* columns, global const float* values, VECTOR_SPACE const float* x, int first, int end) {
  float p[WIDTH];
#pragma unroll
  for (int k = 0; k < WIDTH; ++k) p[k] = first + k < end ? values[first + k] * x[columns[first + k]] : 0.0f;
  // The compiler may not reorder a float sum, so the tree is spelt out.
  return ((p[0] + p[1]) + (p[2] + p[3])) + ((p[4] + p[5]) + (p[6] + p[7]));
}

void multiply_rows(global const int* row_starts, global const int* columns, global const float* values,
                   VECTOR_SPACE const float* x, global float* y, int first_row, int end_row) {
  for (int row = first_row; row < end_row; ++row) {
    const int end = row_starts[row + 1];
    float sum = 0.0f;
    for (int i = row_starts[row]; i < end; i += WIDTH) sum += step_sum(columns, values, x, i, end);
    y[row] = sum;
  }
}
