// From `triveni compile` to a host that is written for the vendor's SDK.
#include "tests/driver/command_run.hpp"
#include "tests/fpga_device/images.hpp"

namespace triveni::testing {
namespace {

using driver::Result;
using driver::Words;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

class FpgaCommands : public ::testing::Test {
protected:
  static Result host(const Words& command, const Words& arguments) {
    return driver::triveni(command, arguments, {}, "sdk_host");
  }
  Result squares(const Words& command) const { return host(command, {image, "produce", "consume"}); }

  ScratchFolder folder;
  std::string source = folder.write("squares.cl", squares_source);
  std::string image = folder.write("squares.aocx", squares_image());
};

TEST_F(FpgaCommands, CompileTakesTheOptionsOfAoc) {
  const Finished compiled =
      run_triveni({"compile", "--device", "fpga", "-board=de5net_a7", "--fp-relaxed", "-fpc", "--no-interleaving",
                   "default", "-DUNUSED=1", source, "-seed=3", "-o", folder / "made.aocx"});
  ASSERT_EQ(compiled.status, 0) << compiled.errors;
  EXPECT_THAT(compiled.output, AllOf(HasSubstr("consume"), HasSubstr("squares.cl:7")));
  EXPECT_EQ(host({"run", "de5"}, {folder / "made.aocx", "produce", "consume"}).output, squares_output);
  EXPECT_THAT(run_triveni({"compile", "--device", "fpga", source, "-fast"}).errors, HasSubstr("'-fast'"));
}

TEST_F(FpgaCommands, TheVendorsNameForABoardIsAMacro) {
  const std::string sized = folder.write("sized.cl", "kernel void k(global int* x) { *x = AOCL_BOARD_de5net_a7; }");
  const auto compile = [&](const std::string& board) {
    return run_triveni({"compile", "--device", "fpga", "--board", board, sized, "-o", folder / "sized.aocx"});
  };
  EXPECT_EQ(compile("de5net_a7").status, 0);
  EXPECT_THAT(compile("de5a_net_e1").errors, HasSubstr("undeclared identifier"));
}

TEST_F(FpgaCommands, MakefilesFindAocAndAocl) {
  std::filesystem::create_directories(folder / "scripts");
  std::filesystem::copy(TRIVENI_SOURCE_DIR "/scripts/sdk", folder / "scripts/sdk");
  std::filesystem::create_directory_symlink(installation_root(), folder / "build");
  const Finished made = run_program({"bash", "-ec", R"(cd "$0"; PATH=$0/scripts/sdk:$PATH; rm squares.aocx
      aoc --version | grep Build | cut -c 9-10; aocl link-config
      aoc -c squares.cl -opt-arg -nocaching >report; aoc squares.aoco -o bin/made >report; ls *.aoc? bin)",
                                     folder.path()});
  EXPECT_EQ(made.output, "18\n-lOpenCL\nsquares.aoco\n\nbin:\nmade.aocx\n") << made.errors;
  EXPECT_EQ(host({"run"}, {folder / "bin/made.aocx", "produce", "consume"}).output, squares_output);
}

TEST_F(FpgaCommands, AnImageOfVersion1Runs) {
  const Result result = host({"run"}, {TRIVENI_SOURCE_DIR "/tests/fpga_device/version_1.aocx", "produce", "consume"});
  EXPECT_EQ(result.output, squares_output) << result.errors;
}

TEST_F(FpgaCommands, ResultsDescribeTheCircuit) {
  const Result result = squares({"run", "de5a", "--set", "fpga.kernel_clock=250 MHz"});
  EXPECT_THAT(result.errors, AllOf(HasSubstr("consume: 1 launch on the FPGA"), HasSubstr("250 MHz"), HasSubstr("ALMs"),
                                   HasSubstr("channel full"), HasSubstr("images into the FPGA took 100 ms")));
  const nlohmann::json kernel = result.json().at("kernels").at(0);
  EXPECT_EQ(kernel.at("device"), "fpga");
  EXPECT_EQ(kernel.at("clock_hertz"), 250'000'000);
  EXPECT_GT(kernel.at("alms"), 0);
  EXPECT_GT(kernel.at("design").at("alms"), kernel.at("alms").get<int>() + 36'000);
  // The two ran at once, but only the writer waited for room.
  EXPECT_EQ(kernel.at("stalls").at("channel_full"), result.json().at("counters").at("fpga.stall.channel_full"));
  EXPECT_FALSE(result.json().at("kernels").at(1).at("stalls").contains("channel_full"));
  EXPECT_EQ(squares({"run", "de5a", "--set", "fpga.kernel_clock=250 MHz", "--engine", "systemc"}).statistics,
            result.statistics);
}

TEST_F(FpgaCommands, TheImageIsLoadedOnce) {
  const auto time_with = [&](const char* load) { return squares({"run", "--set", load}).json().value("time_ns", 0.0); };
  EXPECT_NEAR(time_with("fpga.load_time=3 ms") - time_with("fpga.load_time=1 ms"), 2e6, 1e4);
}

TEST_F(FpgaCommands, ADesignThatDoesNotFitNamesTheResource) {
  const Finished compiled =
      run_triveni({"compile", "--device", "fpga", "de5", "--set", "fpga.alms=40000", source, "-o", folder / "none"});
  EXPECT_EQ(compiled.status, 1);
  EXPECT_THAT(compiled.errors, HasSubstr("ALMs"));
  EXPECT_FALSE(std::filesystem::exists(folder / "none"));
  const Result loaded = squares({"run", "de5", "--quiet", "--set", "fpga.alms=40000"});
  EXPECT_EQ(loaded.output, "build: error -11\n");
  EXPECT_THAT(loaded.errors, HasSubstr("ALMs"));
}

TEST_F(FpgaCommands, AHostMaySkipTheBuild) {
  const auto skipping = [&](const Words& command) {
    return driver::triveni(command, {image, "produce", "consume"}, {"env", "SKIP_BUILD=1"}, "sdk_host");
  };
  EXPECT_EQ(skipping({"run", "de5"}).json().at("kernels"), squares({"run", "de5"}).json().at("kernels"));
  const Result too_large = skipping({"run", "de5", "--quiet", "--set", "fpga.alms=40000"});
  EXPECT_EQ(too_large.output, "kernel: error -45\n");
  EXPECT_THAT(too_large.errors, HasSubstr("ALMs"));
}

TEST_F(FpgaCommands, AFileThatIsNoImageIsExplainedToAHostThatPrintsNothing) {
  const std::vector<std::pair<std::string, const char*>> cases{
      {squares_image().substr(0, 200), "cut short"},
      {std::string("\177ELF\0.acl.board\0", 16), "vendor's compiler"},
      {squares_source, "not an FPGA image"}};
  for (const auto& [content, cause] : cases) {
    const Result result = host({"run"}, {folder.write("bad.aocx", content), "produce"});
    EXPECT_EQ(result.output, "create: error -42\n");
    EXPECT_THAT(result.errors, AllOf(HasSubstr(cause), HasSubstr("triveni compile --device fpga")));
  }
}

TEST_F(FpgaCommands, ADeadlockNamesKernelChannelAndLine) {
  const Result result = host({"run", "--quiet"}, {image, "consume"});
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.errors,
              AllOf(HasSubstr("deadlock"), HasSubstr("consume"), HasSubstr("numbers"), HasSubstr("squares.cl:8")));
}

TEST_F(FpgaCommands, ALaunchThatIsCutShortHasItsCycles) {
  const nlohmann::json statistics = host({"run", "--set", "fpga.kernel_clock=250 MHz"}, {image, "produce"}).json();
  const nlohmann::json& kernel = statistics.at("kernels").at(0);
  ASSERT_EQ(kernel.at("finished"), false);
  EXPECT_GT(kernel.at("cycles"), 0);
  EXPECT_NEAR(kernel.at("cycles"), (kernel.value("end_ns", 0) - kernel.value("start_ns", 0)) / 4.0, 1);
}

TEST_F(FpgaCommands, ADeadlockOfKernelsThatWaitForEachOtherNamesAllOfThem) {
  const std::string ring = folder.write("ring.cl", R"(channel int there, back;
      kernel void left(global int* p) { write_channel_intel(there, read_channel_intel(back)); }
      kernel void right(global int* p) { write_channel_intel(back, read_channel_intel(there)); })");
  ASSERT_EQ(run_triveni({"compile", "--device", "fpga", ring, "-o", image}).status, 0);
  for (const char* mode : {"cycle", "functional"}) {
    const Result result = host({"run", "--quiet", "--mode", mode}, {image, "left", "right"});
    EXPECT_EQ(result.status, 1);
    EXPECT_THAT(result.errors, AllOf(HasSubstr("kernel 'left' waits at ring.cl:2 to read channel 'back'"),
                                     HasSubstr("kernel 'right' waits at ring.cl:3 to read channel 'there'")));
  }
}

TEST_F(FpgaCommands, ATraceReplaysOnAnyBoard) {
  const std::string trace = folder / "trace";
  const Result recorded = squares({"record", "--to", trace, "--quiet"});
  EXPECT_EQ(driver::triveni({"replay", trace}).statistics, recorded.statistics);
  for (const char* board : {"de5", "de5a"}) {
    const Result replayed = driver::triveni({"replay", trace, board, "--quiet"});
    EXPECT_EQ(replayed.errors, "");
    EXPECT_NEAR(replayed.json().value("time_ns", 0.0), squares({"run", board}).json().value("time_ns", 0.0), 20'000);
  }
  const std::string without = folder.write("without.yaml", "extends: kaveri\nremove: [fpga]\n");
  EXPECT_THAT(driver::triveni({"replay", trace, without}).errors, HasSubstr("has no FPGA"));
}

TEST_F(FpgaCommands, AMachineMayLackTheFabric) {
  // This file does not know that kaveri has one.
  const std::string system = folder.write("old.yaml", R"(
extends: kaveri
remove: [garlic]
bindings: [gpu.l2.out -> northbridge.in, gpu.crossbar.coherent -> iommu.in]
)");
  const Finished listed = run_triveni({"run", system, "--", "clinfo", "--list"});
  EXPECT_THAT(listed.output, AllOf(HasSubstr("Spectre"), Not(HasSubstr("FPGA")))) << listed.errors;
  EXPECT_THAT(run_triveni({"run", system, "--device", "fpga", "--", "true"}).errors, HasSubstr("has none"));
}

TEST_F(FpgaCommands, ABoardIsListedFirstUnlessAnotherDeviceIsAskedFor) {
  EXPECT_THAT(run_triveni({"run", "de5", "--", "clinfo", "--list"}).output, HasSubstr("#1: Spectre"));
  EXPECT_THAT(run_triveni({"run", "de5", "--device", "gpu", "--", "clinfo", "--list"}).output,
              HasSubstr("#0: Spectre"));
}

}  // namespace
}  // namespace triveni::testing
