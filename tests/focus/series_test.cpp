#include "sim/driver/focus/series.hpp"

#include <gtest/gtest.h>

#include <random>

namespace triveni::driver {
namespace {

TEST(Series, ItsIntervalCoversTheTruthAboutAsOftenAsItSays) {
  constexpr int trials = 1000;
  constexpr int length = 201;
  std::mt19937 random(1);
  std::normal_distribution noise(0.0, 5.0);
  for (const double slope : {0.0, 0.5}) {
    for (const int spacing : {10, 50}) {
      int covered = 0;
      for (int trial = 0; trial < trials; ++trial) {
        Series series;
        double truth = 0;
        for (int place = 0; place < length; ++place) {
          const double time = 100 + slope * place + noise(random);
          if (place % spacing == 0) {
            series.add_sample(place, 1, time);
          } else {
            series.add_untimed(place, 1);
            truth += time;
          }
        }
        covered += std::abs(series.total() - truth) <= series.spread().half_width() ? 1 : 0;
      }
      EXPECT_GT(covered, 0.92 * trials) << slope << " " << spacing;
      EXPECT_LT(covered, 0.99 * trials) << slope << " " << spacing;
    }
  }
}

TEST(Series, StudentsTIsThatOfTheTables) {
  EXPECT_NEAR(t_95(5), 2.571, 0.005);
  EXPECT_NEAR(t_95(10), 2.228, 0.005);
  EXPECT_NEAR(t_95(120), 1.980, 0.005);
}

}  // namespace
}  // namespace triveni::driver
