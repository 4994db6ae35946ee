#include <gmock/gmock.h>

#include <list>
#include <random>

#include "tests/support/errors.hpp"
#include "tests/support/memory_rig.hpp"

namespace triveni::testing {
namespace {

using ::testing::HasSubstr;

MemoryRig one_cache(const std::map<std::string, std::string>& settings) {
  return {{"agent agent 1", "cache cache 1", "memory dram 1"}, {"agent.out cache.in", "cache.out memory.in"}, settings};
}

TEST(Cache, AHitTakesItsLatencyAndHitsFlowOneACycle) {
  MemoryRig rig = one_cache({{"cache.latency", "17"}});
  rig.stream(Request::read, lines_by(200));
  EXPECT_EQ(rig.time(Request::read, 0), 17 * nanosecond);
  EXPECT_EQ(rig.stream(Request::read, lines_by(200)), (199 + 17) * nanosecond);
}

TEST(Cache, HitsAndMissesAsAListInOrderOfUseWould) {
  constexpr std::size_t sets = 3;
  constexpr std::size_t ways = 4;
  MemoryRig rig = one_cache({{"cache.size", "768 B"}, {"cache.ways", "4"}});
  std::array<std::list<Address>, sets> oracle;
  std::mt19937 random(5);
  std::uint64_t hits = 0;
  for (int round = 0; round < 2000; ++round) {
    const Address number = random() % 20;
    std::list<Address>& set = oracle.at(number % sets);
    hits += set.remove(number);
    set.push_front(number);
    if (set.size() > ways) set.pop_back();
    rig.time(Request::read, number * line_bytes);
  }
  EXPECT_EQ(rig.counter("cache.hits"), hits);
  EXPECT_EQ(rig.counter("cache.misses"), 2000 - hits);
  EXPECT_EQ(rig.counter("cache.accesses"), 2000U);
}

TEST(Cache, MissesOverlapOnlyAsFarAsItsMissRegistersAllow) {
  MemoryRig rig = one_cache({{"cache.outstanding_misses", "4"}, {"memory.latency", "1000"}});
  EXPECT_NEAR(rig.stream(Request::read, lines_by(16)), 4 * microsecond, 0.2 * microsecond);
}

TEST(Cache, RequestsForALineOnItsWayShareOneFetch) {
  MemoryRig rig = one_cache({});
  rig.stream(Request::read, {0, 0, 0});
  EXPECT_EQ(rig.counter("cache.fetches"), 1U);
  EXPECT_EQ(rig.counter("cache.misses"), 3U);
}

TEST(Cache, AMissingTransitionNamesTheControllerLineStateAndEvent) {
  MemoryRig rig = one_cache({{"cache.controller", "read_only"}});
  EXPECT_EQ(
      error_of([&] { rig.time(Request::write, 0x40); }),
      "cache[0]: controller 'read_only' of protocol 'kaveri' has no transition for event store in state I (line 0x40)");
}

TEST(Cache, AnImpossibleShapeIsRefusedWithItsParameters) {
  EXPECT_THAT(error_of([] { one_cache({{"cache.ways", "7"}}); }), HasSubstr("cache.ways = 7 (test)"));
}

TEST(Cache, PrivateCopiesMayNotPerformAtomics) {
  const auto build = [] {
    MemoryRig({"agent agent 2", "cache cache 2", "memory dram 1"}, {"agent.out cache.in", "cache.out memory.in"}, {});
  };
  EXPECT_THAT(error_of(build), HasSubstr("their own version of a line"));
}

// Two write-through L1s over a sliced write-back L2, all tiny, so that lines are forever evicted and refused.
class Hierarchy : public ::testing::Test {
protected:
  void store(std::size_t agent, Address address, std::uint8_t value) {
    rig_.agent(agent).send(Request::write, line_of(address), {}, [&](Message& message) {
      message.mask = byte_range(address % line_bytes, 1);
      message.data.at(address % line_bytes) = std::byte{value};
    });
  }

  int load(std::size_t agent, Address address, bool globally_coherent = false) {
    int value = -1;
    rig_.agent(agent).send(
        Request::read, line_of(address),
        [&](const Message& response) { value = static_cast<int>(response.data.at(address % line_bytes)); },
        [&](Message& message) { message.globally_coherent = globally_coherent; });
    rig_.simulation().run(never);
    return value;
  }

  void release_l2() {
    rig_.simulation().run(never);
    for (Model* fencer : rig_.simulation().copies_of("fencer")) static_cast<Agent*>(fencer)->send(Request::release, 0);
    rig_.simulation().run(never);
  }

  MemoryRig rig_{{"agent agent 2", "fencer agent 2", "l1 cache 2", "upper crossbar 1", "l2 cache 2", "memory dram 1"},
                 {"agent.out l1.in", "l1.out upper.in", "upper.out l2.in", "fencer.out l2.in", "l2.out memory.in"},
                 {{"l1.controller", "write_through"},
                  {"l1.size", "256"},
                  {"l1.ways", "2"},
                  {"l1.outstanding_misses", "2"},
                  {"l1.requests_per_miss", "3"},
                  {"l1.queue", "2"},
                  {"upper.queue", "1"},
                  {"upper.width", "16"},
                  {"l2.slices", "2"},
                  {"l2.size", "1 KiB"},
                  {"l2.ways", "2"},
                  {"l2.outstanding_misses", "3"},
                  {"memory.read_queue", "2"},
                  {"memory.write_queue", "2"}}};
};

TEST_F(Hierarchy, WithoutAnAcquireALoadSeesAStaleValue) {
  EXPECT_EQ(load(0, 5), 0);
  store(1, 5, 7);
  rig_.simulation().run(never);
  EXPECT_EQ(load(0, 5), 0);
  rig_.time(Request::acquire, 0);
  EXPECT_EQ(load(0, 5), 7);
}

TEST_F(Hierarchy, AGloballyCoherentLoadPassesTheL1) {
  EXPECT_EQ(load(0, 5), 0);
  store(1, 5, 7);
  rig_.simulation().run(never);
  EXPECT_EQ(load(0, 5, true), 7);
}

TEST_F(Hierarchy, AStoreReachesMemoryAtTheReleaseAndLeavesItsNeighboursAlone) {
  store(0, 5, 7);
  rig_.simulation().run(never);
  rig_.memory()[6] = std::byte{9};
  EXPECT_EQ(rig_.memory()[5], std::byte{0});
  release_l2();
  EXPECT_EQ(rig_.memory()[5], std::byte{7});
  EXPECT_EQ(rig_.memory()[6], std::byte{9});
}

// Each agent owns every other byte, so both share every line, and each must always read what it last wrote.
TEST_F(Hierarchy, RandomTrafficKeepsEveryValue) {
  std::vector<std::uint8_t> expected(48 * line_bytes);
  std::mt19937 random(6);
  int loads_checked = 0;
  for (int round = 0; round < 20'000; ++round) {
    const Address address = random() % 48 * line_bytes + random() % 4;
    const std::size_t agent = address % 2;
    const auto choice = random() % 100;
    if (choice < 45) {
      store(agent, address, expected[address] = random());
    } else if (choice < 98) {
      const auto check = [&, address, value = expected[address]](const Message& response) {
        ++loads_checked;
        ASSERT_EQ(response.data.at(address % line_bytes), std::byte{value});
      };
      rig_.agent(agent).send(Request::read, line_of(address), check,
                             [&](Message& message) { message.globally_coherent = choice > 90; });
    } else {
      rig_.agent(agent).send(Request::acquire, 0);
    }
    rig_.simulation().run(rig_.simulation().core().now() + random() % (30 * nanosecond));
  }
  release_l2();
  EXPECT_EQ(rig_.simulation().messages().in_flight(), 0U);
  EXPECT_GT(loads_checked, 10'000);
  EXPECT_GT(rig_.counter("l2.queue_time"), microsecond);
  EXPECT_EQ(std::memcmp(rig_.memory().data(), expected.data(), expected.size()), 0);
}

}  // namespace
}  // namespace triveni::testing
