// The policy against devices whose times are formulas. The best split is found by trying them all.
#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <numeric>
#include <random>
#include <triveni_online/policy.hpp>

namespace triveni::online {
namespace {

struct Formula {
  double launch;
  double per_item;
  std::size_t granule = 64;
};

// Three devices, with the policy that drives them.
class Rig {
public:
  Rig(std::vector<Formula> formulas, unsigned seed = 1)
      : devices(std::move(formulas)),
        policy({devices[0].granule, devices[1].granule, devices[2].granule}),
        random_(seed) {}

  double work_before(double item) const {
    const double width = 0.15 * static_cast<double>(range);
    return hump == 0 ? item : item + hump * width * std::tanh((item - peak * static_cast<double>(range)) / width);
  }

  std::vector<double> times(const Plan& plan) const {
    std::vector<double> seconds(3);
    double begin = 0;
    for (std::size_t i = 0; i < 3; ++i) {
      const double end = begin + static_cast<double>(plan.split[i]);
      const double work = work_before(end) - work_before(begin);
      if (end > begin) seconds[i] = devices[i].launch + devices[i].per_item * work * (slowdown ? slowdown(i, plan) : 1);
      begin = end;
    }
    return seconds;
  }

  double time(const Plan& plan) const { return std::ranges::max(times(plan)); }

  // Returns the mean time, without noise.
  double run(int iterations) {
    double total = 0;
    for (int i = 0; i < iterations; ++i) {
      latest = policy.plan(range);
      EXPECT_EQ(std::reduce(latest.split.begin(), latest.split.end()), range);
      std::vector<double> seconds = times(latest);
      for (double& time : seconds) time *= 1 + noise * (static_cast<double>(random_()) * 0x1p-31 - 1);
      policy.record({latest.split, seconds});
      total += time(latest);
    }
    return total / iterations;
  }

  double best() const {
    double best = INFINITY;
    Plan plan = latest;
    for (std::size_t first = 0; first <= range; first += devices[0].granule) {
      for (std::size_t second = 0; first + second <= range; second += devices[1].granule) {
        plan.split = {first, second, range - first - second};
        best = std::min(best, time(plan));
      }
    }
    return best;
  }

  double excess() const { return time(latest) / best() - 1; }

  std::vector<Formula> devices;
  Policy policy;
  Plan latest;
  std::size_t range = 8192;
  double noise = 0.02;  // either way, at most
  double hump = 0;      // items cost up to 1 + hump times as much,
  double peak = 0;      // around this share of the range
  std::function<double(std::size_t device, const Plan&)> slowdown;

private:
  std::mt19937 random_;
};

double log_uniform(std::mt19937& random, double low, double high) {
  return low * std::pow(high / low, static_cast<double>(random()) * 0x1p-32);
}

std::vector<Formula> random_devices(std::mt19937& random) {
  std::vector<Formula> devices(3);
  for (Formula& device : devices)
    device = {log_uniform(random, 30, 10000), log_uniform(random, 0.3, 10), 128U << random() % 3};
  return devices;
}

// How many of 100 random machines miss the best split by 5%, after 20 iterations and 20 after a shift.
std::pair<int, int> misses(double noise, double hump) {
  std::pair<int, int> missed;
  for (unsigned seed = 0; seed < 100; ++seed) {
    std::mt19937 random(seed);
    Rig rig(random_devices(random), seed);
    rig.noise = noise;
    rig.hump = hump;
    rig.peak = (seed % 11) / 10.0;
    rig.run(20);
    missed.first += rig.excess() > 0.05;
    for (Formula& device : rig.devices) device.per_item *= log_uniform(random, 0.2, 5);
    rig.run(20);
    missed.second += rig.excess() > 0.05;
  }
  return missed;
}

TEST(Policy, ComesWithinFivePercentInTwentyIterationsAndAgainAfterAShift) {
  EXPECT_EQ(misses(0, 0), std::pair(0, 0));
  EXPECT_EQ(misses(0.02, 0), std::pair(0, 0));
}

TEST(Policy, SeldomMissesWhereSomeItemsCostNineTimesAsMuch) {
  const auto [before, after] = misses(0.02, 8);
  EXPECT_LE(before + after, 20);
}

TEST(Policy, DropsADeviceWithASlowLaunchAndTakesItBackWhenThatMends) {
  Rig rig({{100, 1}, {100, 2}, {9000, 0.5}});
  rig.run(20);
  EXPECT_EQ(rig.latest.split[2], 0);
  EXPECT_LT(rig.run(1000), 1.04 * rig.best()) << "probes cost too much";
  rig.devices[2].launch = 100;  // Nothing that runs shows this.
  rig.run(200);
  EXPECT_LT(rig.run(200), 1.05 * rig.best());
}

TEST(Policy, DropsADeviceThatSlowsTheOthersByMoreThanItAdds) {
  Rig rig({{100, 1}, {100, 8}, {100, 2}});
  rig.slowdown = [](std::size_t, const Plan& plan) { return plan.split[1] > 0 ? 1.4 : 1; };
  rig.run(20);
  EXPECT_EQ(rig.latest.split[1], 0);
  EXPECT_LT(rig.excess(), 0.05);
  EXPECT_LT(rig.run(500), 1.05 * rig.best());
}

TEST(Policy, FindsEachDevicesOwnParametersAndAgainForNewData) {
  Rig rig({{100, 1}, {100, 3}, {100, 2}});
  std::vector<Setting> ideal{{2, 0}, {0, 1}, {1, 1}};
  for (std::size_t device = 0; device < 3; ++device) {
    rig.policy.add_parameter(device, 3);
    rig.policy.add_parameter(device, 2);
  }
  rig.slowdown = [&](std::size_t device, const Plan& plan) {
    const Setting& setting = plan.settings[device];
    return (setting[0] == ideal[device][0] ? 1 : 1.5) * (setting[1] == ideal[device][1] ? 1 : 1.2);
  };
  for (int data = 0; data < 2; ++data) {
    rig.run(30);
    EXPECT_EQ(rig.latest.settings, ideal);
    EXPECT_LT(rig.excess(), 0.05);
    std::ranges::rotate(ideal, ideal.begin() + 1);
  }
}

TEST(Policy, IsNotMisledByASlowFirstRunOrOneInterruption) {
  Rig rig({{100, 1}, {100, 2}, {1e7, 1}});
  rig.run(1);
  rig.devices[2].launch = 100;
  rig.run(19);
  EXPECT_LT(rig.excess(), 0.05);
  rig.devices[0].launch = 1e5;
  rig.run(1);
  rig.devices[0].launch = 100;
  EXPECT_LT(rig.run(5), 1.05 * rig.best());
}

TEST(Policy, FollowsARangeThatChanges) {
  Rig rig({{3000, 0.2}, {50, 2}, {50, 4}});
  for (const std::size_t range : {8192, 1024, 16384, 512}) {
    rig.range = range;
    rig.run(20);
    EXPECT_LT(rig.run(10), 1.1 * rig.best()) << range;
  }
}

TEST(Policy, EveryPlanCoversItsRangeInWholeGranulesWhateverTheTimes) {
  std::mt19937 random(7);
  for (int machine = 0; machine < 100; ++machine) {
    std::vector<std::size_t> granules(1 + random() % 5);
    for (std::size_t& granule : granules) granule = 1 + random() % 300;
    Policy policy(granules);
    for (int iteration = 0; iteration < 40; ++iteration) {
      auto left = static_cast<std::size_t>(log_uniform(random, 1, 1e7));
      const Split split = policy.plan(left).split;
      std::vector<double> seconds(split.size());
      for (std::size_t i = 0; i < split.size(); ++i) {
        ASSERT_LE(split[i], left);
        left -= split[i];
        ASSERT_TRUE(split[i] % granules[i] == 0 || left == 0) << machine;
        if (split[i] > 0) seconds[i] = log_uniform(random, 1e-9, 100);
      }
      ASSERT_EQ(left, 0);
      policy.record({split, seconds});
    }
  }
}

}  // namespace
}  // namespace triveni::online
