// A polynomial of each value, in a circuit of UNITS compute units with LANES lanes each.
__attribute__((reqd_work_group_size(64, 1, 1), num_simd_work_items(LANES), num_compute_units(UNITS))) kernel void
polynomial(global const float* restrict input, global float* restrict output) {
  const float x = input[get_global_id(0)];
  float sum = 0;
#pragma unroll
  for (int power = 1; power <= 6; ++power) sum = sum * x + power;
  output[get_global_id(0)] = sum;
}
