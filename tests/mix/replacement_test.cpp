#include <list>
#include <random>

#include "tests/mix/experiment_rig.hpp"

namespace triveni::testing {
namespace {

// A set of four ways, written as the textbooks have it. Each returns the hits.
using Lines = std::vector<int>;

int hits_in_queue(const Lines& lines, bool renews) {
  std::list<int> queue;
  int hits = 0;
  for (const int line : lines) {
    const bool hit = std::ranges::count(queue, line) != 0;
    hits += hit ? 1 : 0;
    if (hit && !renews) continue;
    queue.remove(line);
    queue.push_back(line);
    if (queue.size() > 4) queue.pop_front();
  }
  return hits;
}

int hits_with_srrip(const Lines& lines) {
  using Way = std::pair<int, int>;  // its line and its prediction
  std::vector<Way> ways;
  int hits = 0;
  for (const int line : lines) {
    if (const auto found = std::ranges::find(ways, line, &Way::first); found != ways.end()) {
      ++hits;
      found->second = 0;
    } else if (ways.size() < 4) {
      ways.emplace_back(line, 2);
    } else {
      while (std::ranges::count(ways, 3, &Way::second) == 0)
        std::ranges::for_each(ways, [](Way& way) { ++way.second; });
      *std::ranges::find(ways, 3, &Way::second) = {line, 2};
    }
  }
  return hits;
}

class Replacement : public ExperimentRig, public ::testing::WithParamInterface<std::string> {
protected:
  int hits(const Lines& lines, const std::string& policy, std::string_view pace = "outstanding: 1") const {
    const std::string& cache = GetParam();
    std::string trace;
    for (const int line : lines) trace += fmt::format("R {}\n", line * 64);
    const auto counters =
        play(trace, fmt::format("port: {}.in, {}", cache, pace),
             {cache + ".size=256 B", cache + ".ways=4", cache + ".replacement=" + policy})["counters"];
    EXPECT_EQ(counters[cache + ".accesses"], lines.size());
    return counters[cache + ".hits"];
  }

  static Lines skewed_lines() {
    std::mt19937 random(7);
    Lines lines(600);
    std::ranges::generate(lines, [&] { return random() % 2 == 0 ? random() % 3 : random() % 16; });
    return lines;
  }
};

TEST_P(Replacement, PoliciesHitAsTheirDefinitionsSay) {
  const Lines lines = skewed_lines();
  EXPECT_EQ(hits(lines, "lru"), hits_in_queue(lines, true));
  EXPECT_EQ(hits(lines, "fifo"), hits_in_queue(lines, false));
  EXPECT_EQ(hits(lines, "srrip"), hits_with_srrip(lines));
}

TEST_P(Replacement, RandomKeepsSomeOfALoopThatIsTooLong) {
  Lines loop(500);
  for (std::size_t index = 0; index < loop.size(); ++index) loop[index] = static_cast<int>(index % 5);
  EXPECT_EQ(hits(loop, "lru"), 0);
  EXPECT_NEAR(hits(loop, "random"), 300, 30);  // The missing line is on average 2.5 accesses ahead.
}

TEST_P(Replacement, NoPolicyTakesAWayThatWaitsForItsLine) {
  for (const char* policy : {"fifo", "random", "srrip"}) EXPECT_GT(hits(skewed_lines(), policy, "outstanding: 6"), 0);
}

INSTANTIATE_TEST_SUITE_P(Caches, Replacement, ::testing::Values("gpu.l1", "cpu.l2"));

}  // namespace
}  // namespace triveni::testing
