// The ways in which a batch gets its jobs carried out.
#pragma once

#include <memory>

#include "sim/study/batch/batch.hpp"

namespace triveni::study {

// Its destructor ends whatever it has started.
class Executor {
public:
  struct Ended {
    const Job* job;
    std::string complaint;  // the reason to give if the store has no result for it
  };

  virtual ~Executor() = default;

  // Starts what it can, and returns the jobs that have ended since the last call. Each is returned once.
  virtual std::vector<Ended> poll() = 0;
  // How long to wait before the next poll(), unless a child process ends.
  virtual double patience() const = 0;
};

using Jobs = std::vector<const Job*>;

std::unique_ptr<Executor> local_executor(Jobs jobs, const Store& store, std::size_t at_once);
std::unique_ptr<Executor> slurm_executor(Jobs jobs, const Store& store, const Placement& placement,
                                         const BatchListener& listener);

}  // namespace triveni::study
