// Option prices by the Black-Scholes formula: logarithms, exponentials, roots and divisions.
#include <cmath>
#include <numbers>

#include "workloads/harness/job.hpp"

namespace workload {
namespace {

constexpr float rate = 0.03F;
constexpr float volatility = 0.3F;
constexpr int sample_step = 17;
constexpr double tolerance = 5e-4;

double normal_distribution(double x) { return 0.5 * std::erfc(-x / std::numbers::sqrt2); }

double call_price(double spot, double discounted_strike, double years) {
  const double spread = volatility * std::sqrt(years);
  const double d1 = std::log(spot / discounted_strike) / spread + spread / 2;
  return spot * normal_distribution(d1) - discounted_strike * normal_distribution(d1 - spread);
}

void run(Job& job) {
  const int count = job.size();
  Random random;
  const auto spots = random.floats(count, 20, 100);
  const auto strikes = random.floats(count, 20, 100);
  const auto years = random.floats(count, 0.25F, 10);

  Device device(kernel_source);
  const auto buffer = device.allocate<float>(2 * count);
  device.launch("price_options", {count}, {256},
                {device.upload(spots), device.upload(strikes), device.upload(years), buffer, rate, volatility, count});
  const auto prices = device.download(buffer);
  job.output("prices", prices);

  // A sample is priced again. All must obey put-call parity.
  for (int i = 0; i < count; ++i) {
    const float discounted = strikes[i] * std::exp(-rate * years[i]);
    job.expect("call minus put", i, prices[2 * i] - prices[2 * i + 1], spots[i] - discounted, tolerance);
    if (i % sample_step == 0)
      job.expect("call", i, prices[2 * i], call_price(spots[i], discounted, years[i]), tolerance);
  }
}

}  // namespace
}  // namespace workload

int main(int argc, char** argv) {
  return workload::run_workload(argc, argv, {"options", 1 << 18, 1 << 26}, workload::run);
}
