#include "tests/focus/phases_user.hpp"

namespace triveni::testing {
namespace {

// On one compute unit, so that a grid of a few thousand groups is a very large one.
class Sampling : public PhasesUser {
protected:
  void compare(const std::string& steps) {
    const std::string machine = "--set gpu.compute_units=1";
    output_of("set -f; triveni record --quiet --mode functional --to a.trace --out recorded -- phases " + steps);
    full = triveni("replay", "a.trace " + machine).statistics;
    sampled = triveni("replay", "a.trace --sample " + machine);
    estimate = sampled.statistics["estimate"];
    const double truth = full["time_ns"];
    true_error = std::abs(sampled.statistics["time_ns"].get<double>() - truth) / truth;
    stated_error = estimate["error_ns"].get<double>() / truth;
    EXPECT_LE(true_error, stated_error);
  }

  double ratio_of(const char* counter) const {
    return sampled.statistics["counters"][counter].get<double>() / full["counters"][counter].get<double>();
  }

  json full;
  Result sampled;
  json estimate;
  double true_error = 0;
  double stated_error = 0;
};

TEST_F(Sampling, RepeatedLaunchesAreEstimatedFromAFew) {
  compare("[loop 200x work:16:10 triple:16:0 . ]loop");
  EXPECT_LT(stated_error, 0.03);
  EXPECT_LT(estimate["simulated_launches"], 20);
  EXPECT_EQ(estimate["executed_launches"], 0);
  EXPECT_EQ(ratio_of("gpu.instructions"), 1);
  EXPECT_NEAR(ratio_of("gpu.line_requests"), 1, 0.01);
  EXPECT_EQ(sampled.statistics["regions"][0]["timing"], "estimated");
  EXPECT_THAT(sampled.finished.errors, AllOf(ContainsRegex("Estimated [0-9.]+ ms \\+- [0-9.]+% \\(95% confidence\\)"),
                                             Not(HasSubstr("irregular")), Not(HasSubstr("other data"))));
  EXPECT_EQ(triveni("replay", "a.trace --sample --engine systemc --set gpu.compute_units=1").statistics,
            sampled.statistics);
}

TEST_F(Sampling, ALargeGridIsEstimatedFromWindows) {
  compare("work:3000:20");
  EXPECT_EQ(timings(sampled), "E");
  EXPECT_LT(stated_error, 0.03);
  EXPECT_NEAR(ratio_of("gpu.instructions"), 1, 0.001);
}

TEST_F(Sampling, WorkThatGrowsIsFollowed) {
  for (const char* steps : {"triangle:3000:50", "200x work:8:i ."}) {
    compare(steps);
    EXPECT_LT(true_error, 0.03) << steps;
  }
}

TEST_F(Sampling, ARareLongLaunchIsNotMissed) {
  compare("70x work:10:2 . work:10:1000 130x work:10:2 .");
  EXPECT_EQ(timings(sampled)[70], 'T');
  EXPECT_LT(true_error, 0.03);
}

TEST_F(Sampling, IrregularLaunchesGetAWideErrorAndASentence) {
  compare("200x erratic:16:i .");
  EXPECT_GT(stated_error, 0.1);
  EXPECT_THAT(sampled.finished.errors, HasSubstr("too few or too irregular"));
}

// Without all the launches before it, the last would go round its loop another number of times.
TEST_F(Sampling, WhatSteersALaterKernelIsStillComputed) {
  for (const char* steps :
       {"60x set_trips:4:1 . steered:4:0", "60x add:4:1 . copy steered:4:0", "set_trips:1000:9 steered:4:0 add:4:1"}) {
    compare(steps);
    EXPECT_GT(estimate["executed_launches"], 0) << steps;
    EXPECT_EQ(ratio_of("gpu.instructions"), 1) << steps;
  }
}

TEST_F(Sampling, LaunchesThatRunSideBySideAreSimulated) {
  compare("10x converse:1:0 switch converse:1:1 switch finish .");
  EXPECT_EQ(estimate["estimated_launches"], 0);
  EXPECT_EQ(sampled.statistics["time_ns"], full["time_ns"]);
  EXPECT_THAT(sampled.finished.errors, HasSubstr("in full"));
}

TEST_F(Sampling, APipeIsRefused) {
  compare("add:1:1");
  EXPECT_THAT(shell("triveni replay <(cat a.trace) --sample").errors, HasSubstr("must be a file"));
}

}  // namespace
}  // namespace triveni::testing
