#include <random>

#include "sim/core/histogram.hpp"
#include "tests/mix/experiment_rig.hpp"

namespace triveni::testing {
namespace {

TEST(Histogram, QuantilesAreThoseOfTheSortedTimes) {
  std::mt19937_64 random(3);
  std::vector<Time> times(1000);
  std::ranges::generate(times, [&] { return random() >> (20 + random() % 44); });
  Histogram histogram;
  for (const Time time : times) histogram.add(time);
  std::ranges::sort(times);
  for (std::size_t rank = 1; rank <= times.size(); ++rank) {
    EXPECT_NEAR(histogram.quantile((rank - 0.5) / times.size()), times[rank - 1], times[rank - 1] / 64.0);
  }
  std::size_t counted = 0;
  const auto json = nlohmann::json::parse(histogram.json());
  for (const auto& bucket : json["buckets"]) {
    const auto holds = [&](Time time) { return bucket[0] <= time / 1000.0 && time / 1000.0 < bucket[1]; };
    EXPECT_EQ(bucket[2], std::ranges::count_if(times, holds));
    counted += bucket[2].get<std::size_t>();
  }
  EXPECT_EQ(counted, times.size());
}

using Latency = ExperimentRig;

TEST_F(Latency, ARequesterSeesHitsAndMisses) {
  const auto stats = play("R 0\nR 0 needs=1", "port: gpu.l2.in, repeat: 10, outstanding: 1");
  const auto& reads = stats["latency"]["mix.t.out.reads"];
  EXPECT_EQ(reads["count"], 20);
  EXPECT_NEAR(reads["mean_ns"].get<double>() * 20 * 1000, stats["counters"]["mix.t.read_time"], 20);
  EXPECT_NEAR(reads["p90_ns"], 52 / 0.72, 3);
  EXPECT_GT(reads["p99_ns"], 250);
  EXPECT_EQ(stats["latency"]["memory.reads"]["count"], 1);
  EXPECT_EQ(stats["latency"].size(), 2);
}

TEST_F(Latency, AnyPortCanBeWatchedWithoutChangingTheRun) {
  constexpr std::string_view trace = "R 0 size=64KiB\nW 0x100000 size=4KiB";
  const auto watched = play(trace, "port: gpu.l1.in", {"statistics.latency=all"});
  const auto& latency = watched["latency"];
  EXPECT_EQ(latency["gpu.l1.in.reads"], latency["mix.t.out.reads"]);
  EXPECT_EQ(latency["gpu.l2.in.writes"]["count"], 64);
  EXPECT_EQ(latency["gpu.l2.out.reads"]["count"], watched["counters"]["gpu.l2.fetches"]);
  EXPECT_GT(latency["gpu.l2.out.reads"]["mean_ns"], latency["memory.in.reads"]["mean_ns"]);

  const auto unwatched = play(trace, "port: gpu.l1.in", {"statistics.latency=none"});
  EXPECT_EQ(unwatched["counters"], watched["counters"]);
  EXPECT_TRUE(unwatched["latency"].empty());
  EXPECT_THAT(error_of([&] { play(trace, "", {"statistics.latency=gpu.l2.inn"}); }),
              ::testing::HasSubstr("did you mean 'gpu.l2.in'"));
}

}  // namespace
}  // namespace triveni::testing
