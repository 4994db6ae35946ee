// Runs jobs in child processes.
#include <sched.h>
#include <sys/wait.h>

#include "sim/study/batch/executor.hpp"
#include "sim/study/batch/process.hpp"
#include "sim/study/batch/worker.hpp"

namespace triveni::study {
namespace {

std::size_t usable_processors() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

class LocalExecutor final : public Executor {
public:
  LocalExecutor(Jobs jobs, const Store& store, std::size_t at_once)
      : jobs_(std::move(jobs)), store_(store), at_once_(at_once != 0 ? at_once : usable_processors()) {}

  ~LocalExecutor() override {
    for (const auto& [worker, job] : running_) kill(worker, SIGTERM);
    for (const auto& [worker, job] : running_) waitpid(worker, nullptr, 0);
  }

  std::vector<Ended> poll() override {
    std::vector<Ended> ended;
    std::erase_if(running_, [&](const auto& entry) {
      int status = 0;
      if (waitpid(entry.first, &status, WNOHANG) == 0) return false;
      ended.push_back({entry.second, fmt::format("its process ended with status {}", shell_status(status))});
      return true;
    });
    while (running_.size() < at_once_ && next_ < jobs_.size()) {
      const Job* job = jobs_[next_++];
      running_[start_process([&] { return work_on(*job, store_.path()) ? EXIT_SUCCESS : 128 + SIGTERM; })] = job;
    }
    return ended;
  }

  double patience() const override { return 0.5; }

private:
  Jobs jobs_;
  const Store& store_;
  std::size_t at_once_;
  std::size_t next_ = 0;
  std::map<pid_t, const Job*> running_;
};

}  // namespace

std::unique_ptr<Executor> local_executor(Jobs jobs, const Store& store, std::size_t at_once) {
  return std::make_unique<LocalExecutor>(std::move(jobs), store, at_once);
}

}  // namespace triveni::study
