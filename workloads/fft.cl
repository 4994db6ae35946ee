#define POINTS 1024
#define GROUP (POINTS / 4)

float2 times(float2 a, float2 b) { return (float2)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }

// A group transforms one signal in place, in five radix-4 Stockham passes that exchange values through local memory.
kernel void fft(global float2* signals) {
  local float2 exchange[POINTS];
  global float2* signal = signals + get_group_id(0) * POINTS;
  const int lane = get_local_id(0);
  float2 v[4];
  for (int i = 0; i < 4; ++i) v[i] = signal[lane + i * GROUP];

  for (int span = 1; span < POINTS; span *= 4) {
    const int k = lane & (span - 1);
    float cosine;
    const float sine = sincos(-M_PI_2_F * k / span, &cosine);
    const float2 twiddle = (float2)(cosine, sine);
    const float2 squared = times(twiddle, twiddle);
    v[1] = times(v[1], twiddle);
    v[2] = times(v[2], squared);
    v[3] = times(v[3], times(squared, twiddle));

    const float2 odd = v[1] - v[3];
    const float2 turned = (float2)(odd.y, -odd.x);
    const int first = 4 * (lane - k) + k;
    exchange[first] = (v[0] + v[2]) + (v[1] + v[3]);
    exchange[first + span] = (v[0] - v[2]) + turned;
    exchange[first + 2 * span] = (v[0] + v[2]) - (v[1] + v[3]);
    exchange[first + 3 * span] = (v[0] - v[2]) - turned;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = 0; i < 4; ++i) v[i] = exchange[lane + i * GROUP];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  for (int i = 0; i < 4; ++i) signal[lane + i * GROUP] = v[i];
}
