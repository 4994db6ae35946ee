float normal_distribution(float x) { return 0.5f * erfc(-x * M_SQRT1_2_F); }

// The prices of a European call (x) and put (y).
kernel void price_options(global const float* spots, global const float* strikes, global const float* years,
                          global float2* prices, float rate, float volatility, int count) {
  const int i = get_global_id(0);
  if (i >= count) return;
  const float spot = spots[i];
  const float spread = volatility * sqrt(years[i]);
  const float d1 = (log(spot / strikes[i]) + (rate + 0.5f * volatility * volatility) * years[i]) / spread;
  const float in_the_money = normal_distribution(d1 - spread);
  const float delta = normal_distribution(d1);
  const float discounted = strikes[i] * exp(-rate * years[i]);
  prices[i] =
      (float2)(spot * delta - discounted * in_the_money, discounted * (1.0f - in_the_money) - spot * (1.0f - delta));
}
