// What tests need to act as a user at a terminal.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace triveni::testing {

// A new folder that is removed with all it holds.
class ScratchFolder {
public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  const std::filesystem::path& path() const { return path_; }
  std::string operator/(std::string_view name) const { return path_ / name; }
  // Returns the file's path.
  std::string write(std::string_view name, std::string_view content) const;
  std::string read(std::string_view name) const;

private:
  std::filesystem::path path_;
};

struct Finished {
  int status;  // the exit status, or 128 plus the signal
  std::string output;
  std::string errors;
};

// Runs a program from PATH in a scratch folder of its own. Use `env` as the program to set variables.
Finished run_program(const std::vector<std::string>& command, std::string_view input = {});

// Runs the triveni command of this build.
Finished run_triveni(std::vector<std::string> arguments);

}  // namespace triveni::testing
