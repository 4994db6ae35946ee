// What ran when, in tracks whose spans never overlap, and how fast each counter grew. The page and exports share it.
#pragma once

#include "sim/report/results.hpp"

namespace triveni::report {

struct Span {
  std::uint64_t start_ns = 0;
  std::uint64_t end_ns = 0;
  std::uint32_t label = 0;  // a place in Timeline::labels
  bool is_exact = true;
  std::uint64_t amount = 0;                   // a launch's number, or a copy's bytes
  std::uint64_t count = 1;                    // of the spans that were merged into this
  std::uint64_t busy_ns = end_ns - start_ns;  // less, if there were gaps between them
};

struct Track {
  std::string group;  // "CPU", "GPU", "FPGA", "Copies" or "Regions"
  std::string name;
  std::string kind;         // "kernel", "thread", "copy", "image" or "region"
  std::vector<Span> spans;  // in order of time
};

struct Timeline {
  std::vector<std::string> labels;  // the kernels' names come first, in the order of Results::kernels
  std::vector<Track> tracks;

  // Each counter's growth up to each time, from the time before it or from 0.
  std::vector<std::uint64_t> times_ns;
  std::map<std::string, std::vector<double>> growth;

  double rate_per_microsecond(const std::vector<double>& growth_of_counter, std::size_t bucket) const;
  std::uint64_t start_of(std::size_t bucket) const { return bucket == 0 ? 0 : times_ns[bucket - 1]; }
};

Timeline timeline_of(const Results& results);

// Merges neighbours, if there are more spans than `most`.
void thin_out(Timeline& timeline, std::size_t most);

}  // namespace triveni::report
