#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "tests/layout/rules.hpp"
#include "tests/support/shell.hpp"

namespace triveni::testing {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::StartsWith;

std::vector<std::string> violations_of(const std::string& file, const std::string& line) {
  const ScratchFolder tree;
  tree.write(file, "// The first line.\n" + line + "\n");
  return check_layout(tree.path()).violations;
}

TEST(Layout, TheSourcesKeepTheRules) {
  const LayoutReport report = check_layout(TRIVENI_SOURCE_DIR);
  EXPECT_GT(report.files, 50);
  for (const std::string& violation : report.violations) ADD_FAILURE() << violation;
}

TEST(Layout, PlantedViolationsAreFoundWithTheirPlace) {
  struct Planted {
    std::string file, line, reason;
  };
  const std::vector<Planted> planted = {
      {"sim/core/a.cpp", "#include \"sim/isa/b.hpp\"", "rows above"},
      {"sim/core/deeper/a.hpp", "  #  include <sim/cli/b.hpp>", "rows above"},
      {"sim/isa/a.cpp", "#include \"sim/protocol/b.hpp\"", "rows above"},
      {"sim/cli/a.cpp", "#include \"tests/support/shell.hpp\"", "rows above"},
      {"models/gpu/a.cpp", "#include \"sim/driver/b.hpp\"", "rows above"},
      {"models/gpu/a.cpp", "#include \"models/memory/b.hpp\"", "only at sockets"},
      {"sim/system/a.cpp", "#include \"models/gpu/b.hpp\"", "only at sockets"},
      {"workloads/a.cpp", "#include \"sim/core/error.hpp\"", "standard OpenCL"},
      {"sim/core/a.cpp", "#include \"../isa/b.hpp\"", "from the root"},
      {"sim/core/a.cpp", "#include \"sim/core/../isa/b.hpp\"", "from the root"},
      {"models/gpu/a.cpp", "auto now = sc_core::sc_time_stamp();", "sc_time_stamp"},
      {"models/gpu/a.cpp", "log(\"idle\"); this->wait(delay);", "wait"},
      {"models/gpu/a.cpp", "SC_THREAD(run);", "SC_THREAD"},
      {"models/gpu/a.hpp", "tlm_utils::peq_with_get<Message> queue;", "peq_with_get"},
  };
  for (const auto& [file, line, reason] : planted) {
    EXPECT_THAT(violations_of(file, line), ElementsAre(AllOf(StartsWith(file + ":2: "), HasSubstr(reason)))) << line;
  }
}

TEST(Layout, ANewFolderNeedsARow) {
  EXPECT_THAT(violations_of("sim/novel/a.cpp", ""), ElementsAre(HasSubstr("sim/novel has no row")));
}

TEST(Layout, WhatTheRulesAllowIsLeftAlone) {
  for (const char* line : {"#include \"models/gpu/b.hpp\"", "#include \"sim/isa/b.hpp\"", "#include <sys/wait.h>",
                           "step();  // never wait() here", "Counter idle{\"SC_THREAD\"};", "barrier.wait(wave);",
                           "case Unit::wait: return await(count);"}) {
    EXPECT_THAT(violations_of("models/gpu/a.cpp", line), IsEmpty());
  }
  EXPECT_THAT(violations_of("sim/core/a.cpp", "sc_core::sc_time_stamp();"), IsEmpty());
}

}  // namespace
}  // namespace triveni::testing
