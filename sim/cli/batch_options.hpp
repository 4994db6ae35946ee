// What `sweep` and `tune` have in common: where their runs go, and how they show progress.
#pragma once

#include "sim/cli/command_line.hpp"
#include "sim/study/batch/batch.hpp"

namespace triveni::cli {

// One line that is rewritten on a terminal, and otherwise a line now and then.
class ProgressLine {
public:
  explicit ProgressLine(bool quiet);
  ~ProgressLine() { clear(); }

  void show(const std::string& text);
  void show(const study::BatchProgress& progress);
  void say(const std::string& text);
  void clear();

private:
  bool quiet_;
  bool on_terminal_;
  bool is_shown_ = false;
  double next_;
  double first_ = 0;
};

void add_placement_options(CommandLine& line);
study::Placement read_placement(const CommandLine& line);
// In seconds.
std::optional<double> read_timeout(const CommandLine& line);

// Dies of the signal, if one has stopped the batch.
int batch_exit_status(bool succeeded, int signal);

}  // namespace triveni::cli
