// Transposes a square matrix. Neighbouring work-items read neighbours, or with BY_OUTPUT write them.
kernel void transpose(global const int* restrict input, global int* restrict output, int side) {
  const int x = get_global_id(BY_OUTPUT);
  const int y = get_global_id(1 - BY_OUTPUT);
  output[x * side + y] = input[y * side + x];
}
