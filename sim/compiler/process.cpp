#include "sim/compiler/process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <cstring>

#include "sim/core/error.hpp"

namespace triveni::compiler {
namespace {

ssize_t checked(ssize_t result) {
  if (result < 0) throw Error("cannot talk to the compiler: {}", std::strerror(errno));
  return result;
}

class Descriptor {
public:
  explicit Descriptor(int number) : number_(checked(number)) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { close(number_); }

  int operator*() const { return number_; }

private:
  int number_;
};

std::vector<char*> null_terminated(const std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  for (std::size_t at = 0; at < words.size(); ++at) pointers[at] = const_cast<char*>(words[at].c_str());
  return pointers;
}

// Closes `output` in this process, so that the pipe ends when the child does.
pid_t spawn(const std::vector<std::string>& command, const Descriptor& input, Descriptor output) {
  std::vector<std::string> environment{"SOURCE_DATE_EPOCH=0"};  // fixes __DATE__ and __TIME__
  if (const char* folder = std::getenv("TMPDIR")) environment.push_back(fmt::format("TMPDIR={}", folder));

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, *input, STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&files, *output, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&files, *output, STDERR_FILENO);
  posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);

  pid_t child = 0;
  const int failure = posix_spawn(&child, command[0].c_str(), &files, &attributes, null_terminated(command).data(),
                                  null_terminated(environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  if (failure != 0) throw Error("cannot run {}: {}", command[0], std::strerror(failure));
  return child;
}

}  // namespace

ProcessOutcome run_process(const std::vector<std::string>& command, std::string_view input) {
  // Unlike a second pipe, a file in memory cannot block this process or raise SIGPIPE in it.
  const Descriptor input_file(memfd_create("input", MFD_CLOEXEC));
  for (std::size_t done = 0; done < input.size();) {
    done += checked(pwrite(*input_file, input.data() + done, input.size() - done, done));
  }
  std::array<int, 2> ends{};
  checked(pipe2(ends.data(), O_CLOEXEC));
  const Descriptor output(ends[0]);
  const pid_t child = spawn(command, input_file, Descriptor(ends[1]));

  ProcessOutcome outcome;
  std::array<char, 16384> block{};
  while (const ssize_t bytes = checked(TEMP_FAILURE_RETRY(read(*output, block.data(), block.size())))) {
    outcome.output.append(block.data(), bytes);
  }
  int status = 0;
  outcome.succeeded = TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) == child && status == 0;
  return outcome;
}

}  // namespace triveni::compiler
