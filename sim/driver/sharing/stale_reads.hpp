// Finds reads that return something else than a write which was complete before they began. Only the GPU's caches,
// which take no probes, can cause that: by serving an old copy, or by keeping dirty bytes from a core or the FPGA.
#pragma once

#include <boost/container/small_vector.hpp>

#include "sim/driver/profile/json_writer.hpp"
#include "sim/driver/sharing/names.hpp"
#include "sim/protocol/agent.hpp"

namespace triveni::driver {

class StaleReads {
public:
  StaleReads(Simulation& simulation, Names& names);

  // Those of a core or the FPGA, which are made on the backing store.
  void add(const LineAccess& access);
  // Those of the GPU, as they leave a compute unit and as they come back.
  void begin(const Message& request, const LineAccess& access);
  void end(const Message& response, const LineAccess& access);
  // Any write at all, by a compute unit or a cache. While one travels, its bytes have no certain value.
  void begin_write(const Message& request);
  void end_write(const Message& response);

  // Writes one JSON object, and returns the same in short for people.
  std::string write(JsonWriter& json) const;

private:
  struct Write {
    ByteMask bytes;  // of which it is the latest
    Time done;
    SiteNumber site;
    Accessor by;
  };
  using Writes = boost::container::small_vector<Write, 1>;

  struct Travelling {
    std::uint64_t count = 0;
    ByteMask bytes = 0;
  };

  struct Snapshot {
    LineData newest;
    ByteMask certain;
  };

  // The first of the stale reads that have one pair of sites.
  struct Finding {
    std::uint64_t count = 0;
    Time time = 0;
    Address address = 0;
    BufferNumber buffer = 0;
    Accessor reader;
    std::uint32_t found = 0;
    std::uint32_t newest = 0;
    std::optional<Write> missed;  // nothing if it was not timed
  };

  const Writes& writes_to(Address line) const;
  void note_write(const LineAccess& access, Time done);
  Snapshot look_at(Address line, Address physical) const;
  void judge(const LineAccess& read, Time began, const std::byte* found, const Snapshot& truth);

  Simulation& simulation_;
  Names& names_;
  std::vector<const protocol::Agent*> dirty_caches_;
  std::unordered_map<Address, Writes> writes_;          // by virtual line
  std::unordered_map<Address, Travelling> travelling_;  // by physical line
  std::unordered_map<const Message*, Snapshot> open_reads_;
  std::map<std::pair<SiteNumber, std::optional<SiteNumber>>, Finding> findings_;
  std::uint64_t reads_checked_ = 0;
};

}  // namespace triveni::driver
