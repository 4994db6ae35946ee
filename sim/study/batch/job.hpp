// One run, described so fully that a process on another host can carry it out, and named by all that decides its
// result.
#pragma once

#include <set>
#include <vector>

#include "sim/study/batch/fingerprint.hpp"
#include "sim/system/configuration.hpp"

namespace triveni::study {

using Variables = std::map<std::string, std::string>;

struct Request {
  Workload workload;
  std::string resolved_yaml;
  Variables environment;                      // besides this process's own
  std::vector<std::filesystem::path> inputs;  // further files and folders that the result depends on
  double timeout_seconds = 0;                 // of the host's time
};

struct Job {
  std::string key;
  std::string resolved_yaml;
  std::vector<std::string> program;    // with its arguments; empty unless it is the user's
  std::vector<std::string> arguments;  // of a workload of any kind
  std::string directory;               // where it would run by itself
  Variables environment;
  std::vector<std::string> inherited;         // the variables that it takes from the process that carries it out
  std::map<std::string, Fingerprint> inputs;  // the files whose content is in the key
  double timeout_seconds = 0;
};

void save_job(const Job& job, const std::filesystem::path& file);
Job load_job(const std::filesystem::path& file);

class JobMaker {
public:
  JobMaker();

  Job make(const Request& request);

private:
  const std::set<std::filesystem::path>& code_of(const std::filesystem::path& program);

  std::string simulator_;  // a digest of this build and of the variables that change what a program does
  std::vector<std::string> inherited_;
  std::map<std::string, Fingerprint> installed_;
  std::map<std::filesystem::path, std::set<std::filesystem::path>> code_;
  Fingerprints fingerprints_;
};

}  // namespace triveni::study
