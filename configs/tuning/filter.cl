// A filter of TAPS taps. Each work-item makes PER_ITEM outputs, which are neighbours unless STRIDED is set.
kernel void filter(global const float* restrict signal, global const float* restrict weights,
                   global float* restrict output) {
  for (int step = 0; step < PER_ITEM; ++step) {
    const int place = STRIDED ? get_global_id(0) + step * get_global_size(0) : get_global_id(0) * PER_ITEM + step;
    float sum = 0;
#pragma unroll UNROLL
    for (int tap = 0; tap < TAPS; ++tap) sum += signal[place + tap] * weights[tap];
    output[place] = sum;
  }
}
