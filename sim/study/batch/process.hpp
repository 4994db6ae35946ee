// Starting other programs, and waiting for them or for a request to stop.
#pragma once

#include <sys/types.h>

#include <csignal>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace triveni::study {

// While it lives, Ctrl-C and its like do not end this process, but are noted.
class StopSignals {
public:
  StopSignals();
  StopSignals(const StopSignals&) = delete;
  StopSignals& operator=(const StopSignals&) = delete;
  ~StopSignals();

  // Returns early if a child ends or a signal to stop comes.
  void sleep(double seconds);
  // The signal to stop that sleep() has seen, or zero.
  int received() const { return received_; }

private:
  sigset_t held_{};
  sigset_t before_{};
  int received_ = 0;
};

// Runs `body` in a child, which leads a process group of its own and gets SIGTERM if this process dies.
pid_t start_process(const std::function<int()>& body);

// Becomes another program, with no input, and with its output and errors going to a descriptor.
[[noreturn]] void become(const std::vector<std::string>& command, int output);

struct ToolOutcome {
  int status = 0;      // as a shell reports it
  std::string output;  // with its errors
};

// Runs a program from PATH to its end. It sees no variable whose name starts with `hidden_prefix`, if there is one.
ToolOutcome run_tool(const std::vector<std::string>& command, std::string_view hidden_prefix = {});

// The names of the environment's variables.
std::vector<std::string> variable_names();

int shell_status(int wait_status);
double seconds_now();

// The triveni command of this installation.
std::filesystem::path triveni_program();

}  // namespace triveni::study
