// When the cores and copy engines were busy, and with what. Past a limit, short spans that are close together merge.
#pragma once

#include <map>

#include "sim/core/observer.hpp"
#include "sim/driver/profile/json_writer.hpp"

namespace triveni::driver {

class SpanHistory {
public:
  static constexpr std::size_t most_spans = 16384;

  void add(const SpanRecord& record);
  void write(JsonWriter& json) const;

private:
  struct Span {
    Time start;
    Time end;
    Time busy;  // less than its length if it has been merged across gaps
    std::uint64_t bytes;
    std::uint64_t count;
    std::string label;
  };

  // Returns whether the track has grown.
  bool append(std::vector<Span>& track, Span span) const;
  void coarsen();

  std::map<std::pair<std::string, std::size_t>, std::vector<Span>> tracks_;
  std::size_t size_ = 0;
  Time resolution_ = 0;  // spans merge if together they are no longer than this
};

}  // namespace triveni::driver
