#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace triveni::compiler {

struct ProcessOutcome {
  bool succeeded = false;  // also false if the host program's handling of SIGCHLD took the status away
  std::string output;      // standard output and error together
};

// Runs a program, named by its path, to its end. It inherits the working directory and TMPDIR, and nothing else:
// no preloaded library, open file, ignored signal or search path. Throws an Error if it cannot be started.
ProcessOutcome run_process(const std::vector<std::string>& command, std::string_view input = {});

}  // namespace triveni::compiler
