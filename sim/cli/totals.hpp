// What a stats.json says, with the launches of each kernel added up. The file may be far larger than memory.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "sim/core/observer.hpp"

namespace triveni::cli {

struct Occupancy {
  std::uint64_t compute_units = 0;
  std::uint64_t wavefront_slots = 0;
  std::uint64_t wavefronts_that_fit = 0;
  std::string limited_by;
};

// Of a kernel on the FPGA.
struct CircuitFigures {
  std::uint64_t clock_hertz = 0;
  AreaRecord area;
  AreaRecord design_area;
};

struct KernelTotals {
  std::string name;
  std::string device;
  std::string workload;  // in a mix
  std::uint64_t launches = 0;
  std::uint64_t unfinished = 0;
  std::uint64_t uncounted = 0;  // further launches, that were fast-forwarded or a warm-up
  std::uint64_t estimated = 0;
  std::uint64_t time_ns = 0;
  std::uint64_t cycles = 0;
  std::uint64_t instructions = 0;
  std::uint64_t longest_launch_ns = 0;
  std::uint64_t last_end_ns = 0;
  double energy_nj = 0;
  bool overlaps = false;                 // one of its launches ran beside another launch, of any kernel
  Occupancy occupancy;                   // of the longest launch
  CircuitFigures circuit;                // the same
  std::map<std::string, double> stalls;  // on the FPGA: its own cycles, by cause
  std::vector<std::uint64_t> counters;   // in the order of Totals::counter_names
};

// One of the workloads of a mix.
struct WorkloadTotals {
  std::string name;
  std::uint64_t start_ns = 0;
  std::uint64_t time_ns = 0;
  double slowdown = 0;  // 0 unless it was also run alone
};

struct Totals {
  std::string mode;
  std::string host_code;
  std::uint64_t time_ns = 0;
  double energy_nj = 0;
  std::map<std::string, double> component_energies_nj;
  std::vector<WorkloadTotals> workloads;
  bool partial = false;
  std::string reason;
  std::map<std::string, double> counters;    // of the whole run
  std::vector<std::string> counter_names;    // of each launch
  std::vector<KernelTotals> kernels;         // in order of first appearance
  std::map<std::string, std::string> focus;  // the JSON of "regions", "selection" and "estimate", if they are there
};

Totals read_totals(const std::filesystem::path& statistics);

}  // namespace triveni::cli
