#include "sim/study/batch/batch.hpp"

#include <fmt/format.h>

#include "sim/study/batch/executor.hpp"
#include "sim/study/batch/private_folder.hpp"
#include "sim/study/batch/process.hpp"

namespace triveni::study {
namespace {

void remark_on_large_folders(const Jobs& jobs, const BatchListener& listener) {
  std::set<std::filesystem::path> directories;
  for (const Job* job : jobs) {
    if (!job->program.empty()) directories.insert(job->directory);
  }
  for (const std::filesystem::path& directory : directories) {
    for (const std::filesystem::path& name : list_folder(directory).too_large) {
      if (!is_directory(directory / name)) continue;
      listener.on_remark(fmt::format(
          "{} is too large to copy for each point, so they share it; list under 'inputs' what the program reads there",
          (directory / name).string()));
      break;
    }
  }
}

}  // namespace

BatchOutcome run_batch(std::span<const Job> jobs, Store& store, const Placement& placement,
                       const BatchListener& listener) {
  BatchOutcome outcome;
  BatchProgress& progress = outcome.progress;
  Jobs pending;
  for (const Job& job : jobs) {
    if (!outcome.results.try_emplace(job.key).second) continue;
    ++progress.total;
    if (store.is_done(job)) {
      outcome.results[job.key].status = Status::ok;
      ++progress.reused;
    } else {
      store.forget(job.key);  // So any result that appears is a new one.
      pending.push_back(&job);
    }
  }
  listener.on_progress(progress);
  if (pending.empty()) return outcome;
  remark_on_large_folders(pending, listener);

  StopSignals stop;
  const std::unique_ptr<Executor> executor = placement.slurm ? slurm_executor(pending, store, placement, listener)
                                                             : local_executor(pending, store, placement.jobs);
  while (stop.received() == 0) {
    for (const auto& [job, complaint] : executor->poll()) {
      const std::optional<Record> record = store.find(job->key);
      const Result& result = outcome.results[job->key] = record ? record->result : Result{Status::failed, complaint};
      ++progress.ended;
      progress.failed += result.status == Status::ok ? 0 : 1;
      listener.on_result(*job, result);
    }
    listener.on_progress(progress);
    if (progress.ended == pending.size()) break;
    stop.sleep(executor->patience());
  }
  outcome.signal = stop.received();
  return outcome;
}

}  // namespace triveni::study
