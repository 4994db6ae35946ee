// All that a run has left in its folder. Only stats.json must be there.
#pragma once

#include <map>

#include "sim/report/json_files.hpp"
#include "sim/report/machine.hpp"

namespace triveni::report {

using CounterValues = std::map<std::string, double>;

// The launches of one name on one device. Its sums leave out those that were fast-forwarded or only warmed up.
struct Kernel {
  std::string name;
  std::string device;
  std::string workload;  // in a mix
  std::uint64_t launches = 0;
  std::uint64_t estimated_launches = 0;
  std::uint64_t untimed_launches = 0;
  std::uint64_t unfinished_launches = 0;
  std::uint64_t time_ns = 0;
  std::uint64_t cycles = 0;
  std::uint64_t instructions = 0;
  double energy_nj = 0;
  bool overlaps = false;  // with any other launch, whose work its counters then include
  std::uint64_t longest_ns = 0;
  Json shape;                    // the sizes, occupancy and area of its longest launch
  std::vector<double> counters;  // in the order of Results::counter_names
  CounterValues stalls;          // on the FPGA: its own, by cause
};

struct Launch {
  std::uint64_t start_ns = 0;
  std::uint64_t end_ns = 0;
  std::uint64_t number = 0;
  std::uint32_t kernel = 0;
  bool is_exact = true;  // it was simulated in full, and timed
};

struct Results {
  std::filesystem::path folder;
  Json statistics;  // without its launches
  Json profile;     // null if there is none
  Machine machine;
  std::vector<std::string> counter_names;
  std::vector<Kernel> kernels;
  std::vector<Launch> launches;  // in order of starting

  // The time, counters and energy that mean something: of a run that fast-forwards, those of its timed launches.
  std::uint64_t time_ns = 0;
  CounterValues counters;
  Json energy;  // null in functional mode

  CounterValues counters_of(const Kernel& kernel) const;
  std::uint64_t end_ns() const { return statistics.at("time_ns"); }
};

// Only what a stats.json says: there is no profile and no machine.
Results read_totals(const std::filesystem::path& file);

// A script's second process to use OpenCL is number 2, and so on.
Results read_results(const std::filesystem::path& folder, std::size_t process = 1);

}  // namespace triveni::report
