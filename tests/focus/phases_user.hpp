#pragma once

#include "tests/cli/user.hpp"

namespace triveni::testing {

using ::testing::ElementsAre;

// Runs tests/phases, whose arguments say what it does.
class PhasesUser : public User {
protected:
  struct Result {
    Finished finished;
    json statistics;
  };

  Result triveni(const std::string& command, const std::string& rest) const {
    const Finished finished = shell(fmt::format("set -f; rm -rf out; triveni {} --out out {}", command, rest));
    EXPECT_EQ(finished.status, 0) << command << " " << rest << "\n" << finished.errors;
    return {finished, json_in("out/stats.json")};
  }

  Result run(const std::string& options, const std::string& steps) const {
    return triveni("run " + options, "-- phases " + steps);
  }

  // A letter for each launch: Timed, Warm-up, Fast-forwarded or Estimated.
  static std::string timings(const Result& result) {
    std::string letters(result.statistics["kernels"].size(), ' ');
    for (const json& launch : result.statistics["kernels"]) {
      letters.at(launch["number"]) = static_cast<char>(std::toupper(launch["timing"].get<std::string>()[0]));
    }
    return letters;
  }

  static double duration_of(const json& launch) {
    return launch["end_ns"].get<double>() - launch["start_ns"].get<double>();
  }
};

}  // namespace triveni::testing
