// Tries candidates in the simulator, each as a job of a batch.
#pragma once

#include "sim/study/tune/candidates.hpp"
#include "sim/study/tune/host_command.hpp"
#include "sim/study/tune/trial.hpp"
#include "sim/study/tune/tune.hpp"

namespace triveni::tune {

// The parameters' defaults, and where one has none, its value in the first candidate.
std::vector<std::string> reference_values(const Problem& problem, const Candidates& candidates);

// The machine that a candidate runs on.
Configuration machine_for(const Problem& problem, const std::vector<std::string>& values);

class Bench {
public:
  Bench(const Problem& problem, const Order& order, study::Store& store, std::size_t budget);

  // Runs the candidate whose output the others must match, if the problem needs one. Refuses one that fails.
  void run_reference(const std::vector<std::string>& values);
  // The trials have no scores yet. After a signal to stop, it returns only those that have ended.
  std::vector<Trial> try_out(const std::vector<Choice>& batch);

  int signal() const { return signal_; }
  std::size_t reused() const { return reused_; }

private:
  std::optional<study::Job> job_for(const std::vector<std::string>& values, Trial& trial);
  study::BatchOutcome run(const std::vector<study::Job>& jobs);
  void judge(const std::string& key, const study::Result& result, Trial& trial) const;

  const Problem& problem_;
  const Order& order_;
  study::Store& store_;
  std::size_t budget_;
  std::filesystem::path data_;
  HostCommand command_;
  study::JobMaker maker_;
  std::size_t tried_ = 0;
  std::size_t reused_ = 0;
  int signal_ = 0;
};

}  // namespace triveni::tune
