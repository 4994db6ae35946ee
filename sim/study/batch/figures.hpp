// The numbers of a run's stats.json, by dotted name.
#pragma once

#include <filesystem>
#include <map>
#include <string>

namespace triveni::study {

// Counters have their own names, such as "gpu.l2.misses". Other numbers have their paths, such as "energy.total_nj",
// in which an item of a list goes by its name, as in "kernels.multiply.gpu.l2.misses". "kernels.cycles" covers all
// kernels, and "kernel_time_ns" is the time for which any of them ran.
using Figures = std::map<std::string, double>;

struct Statistics {
  Figures figures;     // empty if the run wrote none
  std::string reason;  // why it is partial, if it is
};

// Adds up all the processes of the run.
Statistics read_statistics(const std::filesystem::path& run_folder);

}  // namespace triveni::study
