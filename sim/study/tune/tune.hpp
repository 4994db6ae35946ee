// What the command asks of the tuner. The tuner is a library that is loaded on demand, since pagmo and muparser would
// slow the start of every run.
#pragma once

#include "sim/study/sweep/plan.hpp"

namespace triveni::tune {

struct Order {
  std::filesystem::path file;
  std::filesystem::path folder;
  std::filesystem::path replay;  // T4 results to look up instead of simulating
  // These win over the file, unless they are empty.
  std::string strategy;
  std::string budget;
  std::optional<std::uint64_t> seed;
  std::optional<double> timeout_seconds;
  std::vector<std::string> objectives;

  bool only_checks = false;
  study::Placement placement;
  study::Checker check;
  std::function<void(const std::string&)> on_progress;
  std::function<void(const std::string&)> on_remark;
};

struct Ending {
  std::string summary;
  bool succeeded = false;
  int signal = 0;  // that stopped it
};

extern "C" void triveni_tune(const Order& order, Ending& ending);

}  // namespace triveni::tune
