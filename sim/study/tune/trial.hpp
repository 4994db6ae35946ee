// What came of trying one candidate.
#pragma once

#include <array>

#include "sim/study/tune/evolution.hpp"
#include "sim/study/tune/expression.hpp"

namespace triveni::tune {

enum class Verdict : std::uint8_t {
  correct,
  compile_error,
  does_not_fit,
  cannot_launch,
  failed,
  hangs,
  wrong_output,
  bad_machine,
  over_limit
};

inline const std::vector<std::string> verdict_names{"correct",       "compile_error", "does_not_fit",
                                                    "cannot_launch", "failed",        "hangs",
                                                    "wrong_output",  "bad_machine",   "over_limit"};

// What is measured of every candidate, by its short name and its figure. The last three are zero off the FPGA.
inline constexpr auto measures = std::to_array<std::pair<const char*, const char*>>({
    {"time", "kernel_time_ns"},
    {"energy", "kernels.energy.total_nj"},
    {"area", "kernels.alms"},
    {"ram_blocks", "kernels.ram_blocks"},
    {"dsps", "kernels.dsps"},
});

struct Trial {
  Choice choice;
  Verdict verdict = Verdict::correct;
  std::string reason;
  Scope measured;  // the measures, and the figures that objectives and limits name; only if the output was right
  Scores scores;   // only if it is correct
  std::string folder;
};

}  // namespace triveni::tune
