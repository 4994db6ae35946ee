// Counts the times that a core, the GPU or the FPGA comes back to a line which another has written meanwhile. Such a
// miss is true sharing if, before it loses the line again, it touches bytes that the others wrote; otherwise it is
// false. That is the classification of Dubois and others, for caches that never evict.
#pragma once

#include <boost/container/small_vector.hpp>

#include "sim/driver/profile/json_writer.hpp"
#include "sim/driver/sharing/names.hpp"

namespace triveni::driver {

class SharingCensus {
public:
  explicit SharingCensus(Names& names) : names_(names) {}

  void add(LineAccess access);
  // Writes one JSON object, and returns the same in short for people.
  std::string write(JsonWriter& json) const;

private:
  struct Misses {
    std::uint64_t false_sharing = 0;
    std::uint64_t true_sharing = 0;

    auto operator<=>(const Misses&) const = default;
    void operator+=(const Misses& more) {
      false_sharing += more.false_sharing;
      true_sharing += more.true_sharing;
    }
  };

  struct Copy {
    Accessor holder;
    bool is_valid = true;
    SiteNumber lost_to = 0;
    ByteMask unseen = 0;  // written by others since its last true miss
    ByteMask read = 0;
    ByteMask written = 0;
    Misses* doubted = nullptr;  // where its last miss is counted as false, so far
  };

  struct SharedLine {
    boost::container::small_vector<Copy, 2> copies;
    Misses misses;
    BufferNumber buffer = 0;  // once it has had a miss
  };

  struct Row {
    Misses misses;
    std::string name;
    std::string detail;
  };
  using Rows = std::vector<Row>;

  void share(SharedLine& line, const LineAccess& access);
  Rows rows_by_line() const;
  Rows rows_by_buffer() const;
  Rows rows_by_source() const;

  Names& names_;
  // Most lines only ever have one user.
  std::unordered_map<Address, std::array<std::optional<Accessor>, page_bytes / line_bytes>> first_users_;
  std::unordered_map<Address, SharedLine> shared_;
  std::map<std::pair<SiteNumber, SiteNumber>, Misses> by_sites_;  // that missed, and that had taken the line
};

}  // namespace triveni::driver
