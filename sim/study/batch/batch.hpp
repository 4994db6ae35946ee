// Runs jobs as separate processes, here or on a Slurm cluster, and keeps their results. It knows nothing of where the
// jobs come from, so a search may call it again and again with points of its own choice.
#pragma once

#include <functional>
#include <span>

#include "sim/study/batch/store.hpp"

namespace triveni::study {

struct SlurmOptions {
  std::vector<std::string> sbatch;  // such as "--partition=short"
  std::size_t points_per_task = 1;

  // A file's options, and after them those of the command line, which so win.
  SlurmOptions over(SlurmOptions file) const {
    file.sbatch.insert(file.sbatch.end(), sbatch.begin(), sbatch.end());
    return file;
  }
};

struct Placement {
  std::size_t jobs = 0;  // how many run at once; zero means one for each processor, or as many as Slurm likes
  std::optional<SlurmOptions> slurm;
};

struct BatchProgress {
  std::size_t total = 0;  // of distinct jobs
  std::size_t reused = 0;
  std::size_t ended = 0;  // of the others
  std::size_t failed = 0;
};

struct BatchListener {
  std::function<void(const BatchProgress&)> on_progress = [](const BatchProgress&) {};  // also while nothing changes
  std::function<void(const Job&, const Result&)> on_result = [](const Job&, const Result&) {};
  std::function<void(const std::string&)> on_remark = [](const std::string&) {};
};

struct BatchOutcome {
  std::map<std::string, Result> results;  // by key; the store has the figures
  BatchProgress progress;
  int signal = 0;  // that stopped it
};

// Jobs with equal keys run once, and those that the store has done not at all. The caller owns the store.
BatchOutcome run_batch(std::span<const Job> jobs, Store& store, const Placement& placement,
                       const BatchListener& listener = {});

// Refuses an option, such as "--array=1-4", that is malformed or that the batch sets itself.
void check_sbatch_option(const std::string& option);

// What a Slurm task does: some of the jobs that run_batch() has saved in a folder. Returns the exit status.
int run_slurm_task(const std::filesystem::path& batch_folder, std::size_t first_job, std::size_t job_count);

}  // namespace triveni::study
