#include <algorithm>
#include <sstream>

#include "tests/cli/user.hpp"

namespace triveni::testing {
namespace {

using Lines = std::vector<std::string>;

class Logs : public User {
protected:
  // The lines of instructions and messages.
  Lines log_with(const std::string& options) const {
    std::istringstream text(output_of("triveni run --out out " + options +
                                      " -- subject add quarter && sed -nE '/^[ 0-9.]+ (issue|re)/p' out/log.txt"));
    Lines lines;
    for (std::string line; std::getline(text, line);) lines.push_back(line);
    return lines;
  }

  // A filter must give exactly the lines of the full log that it describes: some, and not all.
  template <typename Wanted>
  void expect_filter(const std::string& options, Wanted wanted) {
    if (everything_.empty()) everything_ = log_with("--log instructions,messages");
    Lines expected;
    std::ranges::copy_if(everything_, std::back_inserter(expected), wanted);
    EXPECT_THAT(expected.size(), AllOf(::testing::Gt(0), ::testing::Lt(everything_.size()))) << options;
    EXPECT_TRUE(log_with("--log instructions,messages " + options) == expected) << options;
  }

private:
  Lines everything_;
};

bool contains(const std::string& line, std::string_view text) { return line.find(text) != std::string::npos; }

std::uint64_t field(const std::string& line, const std::string& name) {
  const std::size_t start = line.find(" " + name + "=");
  return start == std::string::npos ? ~0ULL : std::stoull(line.substr(start + name.size() + 2), nullptr, 0);
}

TEST_F(Logs, EveryInstructionHasALineWithItsTextAndSource) {
  const Lines lines = log_with("--log instructions");
  EXPECT_EQ(lines.size(), json_in("out/stats.json")["counters"]["gpu.instructions"]);
  EXPECT_EQ(std::ranges::count_if(lines, [](const auto& line) { return contains(line, "s_endpgm"); }), 2 * 4096 / 64);
  EXPECT_THAT(lines, ::testing::Contains(ContainsRegex("lanes=1111111111111111 +[a-z]+_store_dword .* ; .*:2$")));
}

TEST_F(Logs, EveryRequestToMemoryHasALine) {
  const Lines lines = log_with("--log messages --log-model memory");
  const auto reads = std::ranges::count_if(
      lines, [](const auto& line) { return contains(line, "request ") && !contains(line, " write "); });
  EXPECT_EQ(reads * 64, json_in("out/stats.json")["counters"]["memory.bytes_read"]);
}

TEST_F(Logs, FiltersOfRequesterAndModelKeepWhatTheyName) {
  expect_filter("--log-unit 2..3", [](const auto& line) { return field(line, "unit") / 2 == 1; });
  expect_filter("--log-unit 1 --log-wavefront 0",
                [](const auto& line) { return contains(line, "unit=1 wavefront=0 "); });
  expect_filter("--log-model gpu.l2", [](const auto& line) { return contains(line, " gpu.l2["); });
  expect_filter("--log-model 'gpu.l1[3]'", [](const auto& line) { return contains(line, " gpu.l1[3] "); });
}

TEST_F(Logs, FiltersOfTimeAndAddressKeepWhatTheyName) {
  const Lines lines = log_with("--log instructions,messages");
  const int middle = std::stoi(lines[lines.size() / 4]);
  expect_filter(fmt::format("--log-time {}ns..", middle), [&](const auto& line) { return std::stod(line) >= middle; });
  expect_filter(fmt::format("--log-time ..{}ns", middle), [&](const auto& line) { return std::stod(line) <= middle; });

  const auto address_in = [](const std::string& line) {
    return field(line, contains(line, " issue ") ? "pc" : "line");
  };
  for (const char* kind : {" issue ", " write "}) {
    const auto first = address_in(*std::ranges::find_if(lines, [&](const auto& line) { return contains(line, kind); }));
    expect_filter(fmt::format("--log-address {:#x}..{}", first, first + 64),
                  [&](const auto& line) { return address_in(line) - first <= 64; });
  }
}

TEST_F(Logs, TheKernelFilterKeepsThatKernel) {
  const Lines instructions = log_with("--log instructions --log-kernel quarter");
  const json kernel = json_in("out/stats.json")["kernels"][1];
  EXPECT_EQ(instructions.size(), kernel["instructions"]);
  const Lines messages = log_with("--log messages --log-kernel quarter");
  ASSERT_THAT(messages, Not(IsEmpty()));
  EXPECT_GE(std::stod(messages.front()), kernel["start_ns"]);
}

TEST_F(Logs, AKernelFilterThatMatchesNothingIsPointedOut) {
  EXPECT_THAT(shell("triveni run --log instructions --log-kernel quater -- subject add quarter").errors,
              HasSubstr("no kernel 'quater' ran; did you mean 'quarter'?"));
}

TEST_F(Logs, TheLogMayGoElsewhere) {
  output_of("triveni run --out out --log instructions --log-file mine.txt -- sh -c 'cd /; subject add'");
  EXPECT_THAT(folder.read("mine.txt"), HasSubstr("kernel   add starts"));
  EXPECT_FALSE(exists("out/log.txt"));
}

}  // namespace
}  // namespace triveni::testing
