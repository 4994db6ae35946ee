// Whether one model of a protocol has a fault, and the shortest way to it.
#pragma once

#include "sim/lab/verify/counter_example.hpp"

namespace triveni::lab {

struct Verdict {
  std::uint64_t states = 0;
  std::vector<std::string> rows_never_taken;
  std::string fault;  // empty if there is none
  CounterExample example;
};

// `protocol` is the name or path from which the model was exported.
Verdict check(const MurphiModel& model, const std::string& protocol);

}  // namespace triveni::lab
