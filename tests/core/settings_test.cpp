#include "sim/core/settings.hpp"

#include <gmock/gmock.h>

#include <random>

#include "sim/core/units.hpp"
#include "tests/support/errors.hpp"

namespace triveni::testing {
namespace {

using ::testing::HasSubstr;

TEST(Quantity, ReadsWhatPeopleType) {
  for (const char* text : {"512 KiB", "512KiB", " 512 kib ", "512 KB", "512k", "0.5 MiB", "524288"}) {
    EXPECT_EQ(parse_quantity(text, Unit::bytes), 512 * kibibyte) << text;
  }
  EXPECT_EQ(parse_quantity("1066.67 MHz", Unit::frequency), 1'066'670'000U);
  EXPECT_EQ(parse_quantity("7.8us", Unit::time), 7800 * nanosecond);
  EXPECT_EQ(parse_quantity("1e6 cycles", Unit::cycles), 1'000'000U);
}

TEST(Quantity, RefusesWhatIsAmbiguousOrWrong) {
  EXPECT_THAT(error_of([] { parse_quantity("720", Unit::frequency); }), HasSubstr("a unit (Hz, kHz, MHz, GHz)"));
  EXPECT_THAT(error_of([] { parse_quantity("1,5 GHz", Unit::frequency); }), HasSubstr("not '1,5 GHz'"));
  EXPECT_THAT(error_of([] { parse_quantity("2.5", Unit::count); }), HasSubstr("not a whole number"));
  EXPECT_THAT(error_of([] { parse_quantity("-1", Unit::count); }), HasSubstr("negative"));
  EXPECT_THAT(error_of([] { parse_quantity("1e30", Unit::count); }), HasSubstr("too large"));
  EXPECT_THAT(error_of([] { parse_quantity("", Unit::count); }), HasSubstr("expected a whole number"));
}

TEST(Quantity, ReadsBackWhatItWrites) {
  std::mt19937_64 random(2);
  for (int round = 0; round < 3000; ++round) {
    const auto unit = static_cast<Unit>(round % 6);
    std::uint64_t value = random() % 5000;
    for (auto factors = random() % 5; factors > 0; --factors) value *= random() % 2 == 0 ? 1000 : 1024;
    EXPECT_EQ(parse_quantity(format_quantity(value, unit), unit), value) << format_quantity(value, unit);
  }
  EXPECT_EQ(format_quantity(1'800'000'000, Unit::frequency), "1.8 GHz");
}

TEST(Settings, NameThePlaceOfABadValueAndTheNearestKey) {
  Settings settings;
  settings.set("cache.ways", {"99", "a.yaml:3"});
  settings.set("cache.szie", {"1", "a.yaml:4"});
  EXPECT_EQ(settings.declare("cache.size", NumberSpec{Unit::bytes, 64, 64, 128, ""}), 64U);
  EXPECT_EQ(error_of([&] { settings.declare("cache.ways", NumberSpec{Unit::count, 1, 1, 16, ""}); }),
            "a.yaml:3: bad value for cache.ways: '99' is outside 1 to 16");
  EXPECT_EQ(error_of([&] { settings.refuse_unknown_keys(); }),
            "a.yaml:4: unknown key 'cache.szie'; did you mean 'cache.size'?");
}

}  // namespace
}  // namespace triveni::testing
