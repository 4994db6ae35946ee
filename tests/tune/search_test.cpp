#include "sim/study/tune/search.hpp"

#include <gmock/gmock.h>

#include <random>

namespace triveni::tune {
namespace {

// Four parameters from 0 to 5, of which the first two differ.
Problem small_problem() {
  Problem problem;
  for (const char* name : {"a", "b", "c", "d"})
    problem.parameters.push_back({name, "", {"0", "1", "2", "3", "4", "5"}, {0, 1, 2, 3, 4, 5}});
  problem.conditions.emplace_back("a != b", "test");
  return problem;
}

// A bowl whose floor of 1 is at (4, 1, 2, 3). What fails would otherwise be the best.
std::vector<Trial> try_bowl(const std::vector<Choice>& batch) {
  std::vector<Trial> trials;
  for (const Choice& choice : batch) {
    const std::vector<double> at(choice.begin(), choice.end());
    const double height =
        1 + std::abs(at[0] - 4) + std::abs(at[0] + at[1] - 5) + std::abs(at[2] - 2) * (1 + at[1]) + std::abs(at[3] - 3);
    const bool fails = choice[3] == 0;
    trials.push_back({.choice = choice,
                      .verdict = fails ? Verdict::wrong_output : Verdict::correct,
                      .scores = {fails ? 0 : height}});
  }
  return trials;
}

TEST(Searches, TryEachCandidateOnceAndOnlyThose) {
  const Candidates candidates(small_problem());
  for (const Strategy strategy : {Strategy::exhaustive, Strategy::random, Strategy::evolutionary}) {
    const std::vector<Trial> trials =
        run_search({.strategy = strategy, .generation = 40, .count = 5000}, candidates, try_bowl);
    std::set<Choice> distinct;
    for (const Trial& trial : trials) {
      if (trial.choice[0] != trial.choice[1]) distinct.insert(trial.choice);
    }
    EXPECT_EQ(trials.size(), 6 * 5 * 6 * 6);
    EXPECT_EQ(distinct.size(), trials.size());
    EXPECT_THAT(pareto_front(trials).at(0)->choice, ::testing::ElementsAre(4, 1, 2, 3));
  }
}

TEST(Searches, EvolutionFindsWhatChanceMisses) {
  const Candidates candidates(small_problem());
  const auto hits = [&](Strategy strategy) {
    int count = 0;
    for (std::uint64_t seed = 1; seed <= 20; ++seed) {
      const std::vector<Trial> trials =
          run_search({.strategy = strategy, .seed = seed, .fraction = 0.1}, candidates, try_bowl);
      EXPECT_EQ(trials.size(), 108);
      count += pareto_front(trials).at(0)->scores[0] == 1 ? 1 : 0;
    }
    return count;
  };
  EXPECT_GT(hits(Strategy::evolutionary), 10);
  EXPECT_LT(hits(Strategy::random), 10);
}

TEST(Searches, EndWhenTheTimeIsUp) {
  EXPECT_EQ(run_search({.seconds = 1e-12}, Candidates(small_problem()), try_bowl).size(), 8);
}

TEST(ParetoFronts, HoldExactlyWhatNothingBeats) {
  std::mt19937 random(1);
  std::vector<Trial> trials(300);
  for (Trial& trial : trials) {
    const double first = random() % 10;
    const double second = random() % 10;
    trial.scores = {first, second, random() % 4 - first - second};
  }
  std::set<Scores> expected;
  for (const Trial& trial : trials) {
    const Scores& own = trial.scores;
    const auto beats = [&](const Scores& other) {
      return other != own && other[0] <= own[0] && other[1] <= own[1] && other[2] <= own[2];
    };
    if (std::ranges::none_of(trials, beats, &Trial::scores)) expected.insert(own);
  }
  std::vector<Scores> found;
  for (const Trial* trial : pareto_front(trials)) found.push_back(trial->scores);
  EXPECT_THAT(found, ::testing::ElementsAreArray(expected));
}

TEST(Outputs, AreComparedWithinTheirTolerance) {
  const auto first = []<typename T>(const std::vector<T>& got, const std::vector<T>& expected, std::string_view type,
                                    Tolerance tolerance) {
    const auto bytes = [](const std::vector<T>& numbers) {
      return std::string_view(reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(T));
    };
    return first_difference(bytes(got), bytes(expected), *std::ranges::find(elements, type, &Element::name), tolerance);
  };
  using Floats = std::vector<float>;
  EXPECT_EQ(first(Floats{1.25, 101, NAN}, {1, 100, NAN}, "float", {.absolute = 0.25, .relative = 0.01}), 3);
  EXPECT_EQ(first(Floats{101, 1.25}, {100, 1}, "float", {.relative = 0.02}), 1);
  EXPECT_EQ(first(Floats{1, NAN}, {1, 1}, "float", {.absolute = 9}), 1);
  EXPECT_EQ(first(Floats{1}, {INFINITY}, "float", {.relative = 1}), 0);
  EXPECT_EQ(first(Floats{1, 1, 1}, {0, 0, 0}, "float", {.absolute = 2, .total = 2}), 2);
  EXPECT_EQ(first(std::vector{1L << 60}, {(1L << 60) + 1}, "int64", {.absolute = 9}), 0);
}

}  // namespace
}  // namespace triveni::tune
