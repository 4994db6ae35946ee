// y = A x for a matrix in compressed sparse rows, with a work-item for each row.
kernel void spmv(global const int* row_starts, global const int* columns, global const float* values,
                 global const float* x, global float* y, int rows) {
  const int row = get_global_id(0);
  if (row >= rows) return;
  const int end = row_starts[row + 1];
  float sum = 0.0f;
  for (int i = row_starts[row]; i < end; ++i) sum += values[i] * x[columns[i]];
  y[row] = sum;
}
