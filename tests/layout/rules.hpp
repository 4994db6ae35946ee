// Which folder may use which, and what models must leave to the event core.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace triveni::testing {

struct LayoutReport {
  int files = 0;
  std::vector<std::string> violations;  // each is "FILE:LINE: what is wrong"
};

// Checks the sources under sim/, models/ and workloads/. Tests and benchmarks may use anything.
LayoutReport check_layout(const std::filesystem::path& root);

}  // namespace triveni::testing
