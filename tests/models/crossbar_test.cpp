#include <gmock/gmock.h>

#include "tests/support/memory_rig.hpp"

namespace triveni::testing {
namespace {

TEST(Crossbar, SaturatesAtTheWidthOfItsPorts) {
  for (const std::uint64_t width : {8, 16, 64}) {
    MemoryRig rig({"agent agent 1", "link crossbar 1", "cache cache 2", "memory dram 1"},
                  {"agent.out link.in", "link.out cache.in", "cache.out memory.in"},
                  {{"link.width", std::to_string(width)}, {"cache.slices", "2"}});
    const std::vector<Address> lines = lines_by(2000, [](std::size_t index) { return index % 4; });
    rig.stream(Request::read, lines);
    const double ideal = 2000.0 * line_bytes / width * nanosecond;
    EXPECT_NEAR(rig.stream(Request::read, lines), ideal, 0.02 * ideal);
    EXPECT_NEAR(rig.stream(Request::write, lines), ideal, 0.02 * ideal);
  }
}

TEST(Crossbar, SlicesBehindItUseAllTheirSets) {
  MemoryRig rig({"agent agent 1", "link crossbar 1", "cache cache 3", "memory dram 1"},
                {"agent.out link.in", "link.out cache.in", "cache.out memory.in"},
                {{"cache.slices", "3"}, {"cache.size", "48 KiB"}, {"cache.ways", "1"}});
  const std::vector<Address> lines = lines_by(48 * kibibyte / line_bytes);
  rig.stream(Request::read, lines);
  rig.stream(Request::read, lines);
  EXPECT_EQ(rig.counter("cache.hits"), lines.size());
}

}  // namespace
}  // namespace triveni::testing
