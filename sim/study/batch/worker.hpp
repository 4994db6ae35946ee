// Carries out one job. This is all that a process of a local sweep or a Slurm task does.
#pragma once

#include "sim/study/batch/job.hpp"

namespace triveni::study {

// Leaves the result in the store, unless it is there already. Returns false if a signal has stopped it.
bool work_on(const Job& job, const std::filesystem::path& store);

// The last lines of a file of messages, as one line.
std::string last_words(const std::filesystem::path& file);

}  // namespace triveni::study
