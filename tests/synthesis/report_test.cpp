#include "sim/synthesis/report.hpp"

#include <regex>

#include "sim/synthesis/report_table.hpp"
#include "tests/synthesis/designs.hpp"

namespace triveni::testing {
namespace {

std::string report_of(const std::string& source, const std::string& options = {},
                      const fpga::Target& target = stratix) {
  const fpga::Image image = image_of(source, options);
  return report(synthesise(image.program, target), image.sources);
}

TEST(Report, GivesEachLoopsIntervalAndEachAccessItsUnitByLine) {
  EXPECT_THAT(report_of(R"(kernel void k(global const float* restrict p, global float* restrict out, int n) {
    float sum = 0;
    for (int i = 0; i < n; ++i)
      sum   +=	p[i];
    *out = sum;
  })"),
              AllOf(HasSubstr("Kernel k (test.cl:1): single work-item"),
                    ContainsRegex("test.cl:3 +no +[0-9]+ +pipelined, interval 8: [^\n]*float addition at line 4"),
                    ContainsRegex("test.cl:4 +load +p +4 B +streaming"),
                    ContainsRegex("test.cl:5 +store +out +4 B +burst-coalesced"),
                    ContainsRegex("test.cl:4 +[0-9,]+ +[0-9]+ +0  sum \\+= p\\[i\\];\n"),
                    HasSubstr("Estimated area on Stratix V"), ContainsRegex("Estimated clock: [0-9]+ MHz")));
}

TEST(Report, DescribesLanesAndLocalMemory) {
  EXPECT_THAT(report_of(R"(__attribute__((reqd_work_group_size(64, 1, 1), num_simd_work_items(4), num_compute_units(2)))
  kernel void k(global int* restrict p) {
    local int room[64];
    room[get_local_id(0)] = p[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    p[get_global_id(0)] = room[63 - get_local_id(0)];
  })"),
              AllOf(HasSubstr("NDRange"), HasSubstr("2 compute units of 4 lanes"),
                    ContainsRegex("test.cl:4 +load +p +16 B [^\n]*4 accesses as one"),
                    ContainsRegex("test.cl:3 +room +256 B +[0-9]+ +1 +1 bank 16 B wide")));
}

TEST(Report, NamesBothEndsOfAChannel) {
  EXPECT_THAT(
      report_of(R"(channel short link __attribute__((depth(38)));
    kernel void from(short x) { write_channel_intel(link, x); }
    kernel void to(global short* p) { *p = read_channel_intel(link); })"),
      AllOf(HasSubstr("single work-item with channels"), ContainsRegex("test.cl:1 +link +16 +38 +512 +from +to")));
}

TEST(Report, TheRowsAddUpToTheTotalWhenTheFitterTrades) {
  fpga::Target few_dsps = stratix;
  few_dsps.capacity.dsps = 30;
  const std::string text = report_of(polynomial, "-DN=40", few_dsps);
  EXPECT_THAT(text, ContainsRegex("traded by the fitter +[0-9,]+ +0 +-10\n"));

  const std::size_t start = text.find("Estimated area");
  const std::string table =
      std::regex_replace(text.substr(start, text.find("  the chip has") - start), std::regex(","), "");
  const std::regex row("(total)? +(-?[0-9]+) +(-?[0-9]+) +(-?[0-9]+)\n");
  std::array<int, 3> balance{};
  int rows = 0;
  for (std::sregex_iterator match(table.begin(), table.end(), row), end; match != end; ++match, ++rows) {
    for (int i = 0; i < 3; ++i) balance[i] += std::stoi((*match)[i + 2]) * ((*match)[1].matched ? -1 : 1);
  }
  EXPECT_EQ(rows, 5);
  EXPECT_THAT(balance, ::testing::Each(0));
}

TEST(Report, SaysThatAClockWasSet) {
  fpga::Target target = arria;
  target.clock_hertz = 100'000'000;
  EXPECT_THAT(report_of(polynomial, "-DN=1", target), ContainsRegex("Clock: 100 MHz, as set; the estimate is [0-9]+"));
}

TEST(Report, QuotesAreShortWholeCharactersWithoutControlCodes) {
  std::string accents = "x";
  for (int i = 0; i < 100; ++i) accents += "é";
  const fpga::Program program{.places = {{}, {"a/b.cl", 1}, {"b.cl", 2}, {"b.cl", 3}, {"absent.cl", 1}}};
  EXPECT_THAT(quote_places(program, {{"b.cl", "\t a;\x1b[2J\r\n" + accents}}),
              ::testing::ElementsAre("", "a; [2J ", accents.substr(0, 65) + "...", "", ""));
}

TEST(Report, NumbersHaveCommas) {
  EXPECT_EQ(fpga::with_commas(1'234'567), "1,234,567");
  EXPECT_EQ(fpga::with_commas(-123), "-123");
}

}  // namespace
}  // namespace triveni::testing
