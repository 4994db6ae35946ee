#include <gmock/gmock.h>

#include <deque>
#include <random>
#include <set>

#include "sim/core/simulation.hpp"
#include "tests/support/errors.hpp"

namespace triveni::testing {
namespace {

struct Action {
  std::function<void()> body;
  Priority priority = Priority::normal;
  void run() const { body(); }
  Event event{method<&Action::run>(this), priority};
};

class EventCoreTest : public ::testing::TestWithParam<Engine> {
protected:
  Simulation simulation_{{}, GetParam()};
  EventCore& core_ = simulation_.core();
};

// The oracle is a std::set ordered by time, priority and the order of scheduling.
TEST_P(EventCoreTest, RunsRandomEventsInTheOrderOfASortedSet) {
  using Key = std::tuple<Time, Priority, std::uint64_t, std::size_t>;
  std::mt19937_64 random(1);
  std::deque<Action> actions;
  std::set<Key> expected;
  std::vector<Key> keys(200, {never, {}, 0, 0});
  std::uint64_t sequence = 0;
  std::uint64_t ran = 0;

  const auto disturb = [&] {
    const std::size_t index = random() % actions.size();
    // Ties, neighbours in one slot, the edge of the wheel, and far beyond it.
    const std::array<Time, 5> delays{0, random() % 4 * 100, random() % 50'000, 1'048'000 + random() % 1000,
                                     random() % millisecond};
    const Time time = core_.now() + delays.at(random() % delays.size());
    const bool cancels = random() % 8 == 0;
    if (cancels || time < std::get<0>(keys[index])) {
      expected.erase(keys[index]);
      keys[index] = {cancels ? never : time, actions[index].priority, sequence++, index};
      if (!cancels) expected.insert(keys[index]);
    }
    cancels ? core_.cancel(actions[index].event) : core_.schedule(actions[index].event, time);
  };
  for (std::size_t index = 0; index < keys.size(); ++index) {
    const auto body = [&, index] {
      ASSERT_EQ(*expected.begin(), keys[index]);
      ASSERT_EQ(core_.now(), std::exchange(std::get<0>(keys[index]), never));
      expected.erase(expected.begin());
      for (int more = ++ran < 20'000 ? 3 : 0; more > 0; --more) disturb();
    };
    actions.emplace_back(body, static_cast<Priority>(index % 3));
  }
  for (int count = 0; count < 100; ++count) disturb();

  EXPECT_FALSE(simulation_.run(never));
  EXPECT_TRUE(expected.empty());
  EXPECT_GE(ran, 20'000U);
}

TEST_P(EventCoreTest, RunsUpToAndIncludingTheGivenTime) {
  int runs = 0;
  Action on_time{[&] { ++runs; }};
  Action late{[&] { runs += 10; }};
  core_.schedule(on_time.event, 500);
  core_.schedule(late.event, 501);
  EXPECT_FALSE(simulation_.run(500));
  EXPECT_EQ(runs, 1);
  EXPECT_FALSE(simulation_.run(second));
  EXPECT_EQ(runs, 11);
  EXPECT_EQ(core_.now(), second);
}

TEST_P(EventCoreTest, OnlyTheSystemcEngineMovesTheKernelsTime) {
  Time kernel_time = never;
  Action look{[&] { kernel_time = sc_core::sc_time_stamp().value(); }};
  core_.schedule(look.event, 1234);
  simulation_.run(never);
  EXPECT_EQ(kernel_time, GetParam() == Engine::systemc ? 1234 : 0);
}

TEST_P(EventCoreTest, StopsAndGoesOn) {
  bool later_ran = false;
  Action stop{[&] { core_.stop(); }};
  Action later{[&] { later_ran = true; }};
  core_.schedule(stop.event, 10);
  core_.schedule(later.event, 10);
  EXPECT_TRUE(simulation_.run(never));
  EXPECT_FALSE(later_ran);
  EXPECT_FALSE(simulation_.run(never));
  EXPECT_TRUE(later_ran);
}

TEST_P(EventCoreTest, PassesOnWhatAnEventThrows) {
  Action fail{[] { throw Error("broken"); }};
  core_.schedule(fail.event, 10);
  EXPECT_EQ(error_of([&] { simulation_.run(never); }), "broken");
}

TEST_P(EventCoreTest, EndsAtTheTimeLimit) {
  Action late{[] { FAIL(); }};
  core_.schedule(late.event, 3 * microsecond);
  core_.limit_time(2 * microsecond);
  EXPECT_THROW(simulation_.run(never), OutOfTime);
  EXPECT_EQ(core_.now(), 2 * microsecond);
}

TEST_P(EventCoreTest, SimulationsLiveSideBySide) {
  Simulation other({}, GetParam());
  other.run(7);
  simulation_.run(5);
  other.run(9);
  EXPECT_EQ(core_.now(), 5U);
  EXPECT_EQ(other.core().now(), 9U);
}

INSTANTIATE_TEST_SUITE_P(Engines, EventCoreTest, ::testing::Values(Engine::fast, Engine::systemc));

}  // namespace
}  // namespace triveni::testing
